<?xml version="1.0" encoding="UTF-8"?>
<!-- The grid of exits by obligations. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:set="http://exslt.org/sets"
                exclude-result-prefixes="set">
  <xsl:template match="obligation" mode="anchor">
    <xsl:text>fault-</xsl:text>
    <xsl:number level="multiple" count="*" format="1-1"/>
  </xsl:template>

  <xsl:template match="@*" mode="mark">
    <xsl:choose>
      <xsl:when test=". = 'proved'">&#x2713;</xsl:when>
      <xsl:when test=". = 'refuted'">&#x2717;</xsl:when>
      <xsl:when test=". = 'unknown'">?</xsl:when>
      <xsl:when test=". = 'waived'">w</xsl:when>
      <xsl:otherwise>&#x2013;</xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="obligation" mode="cell">
    <a class="mark {@verdict}" title="{@id}: {@verdict}">
      <xsl:if test="@verdict = 'refuted' or @verdict = 'unknown'">
        <xsl:attribute name="href">#<xsl:apply-templates select="." mode="anchor"/></xsl:attribute>
      </xsl:if>
      <xsl:apply-templates select="@verdict" mode="mark"/>
    </a>
  </xsl:template>

  <xsl:template match="exit" mode="label">
    <b><xsl:value-of select="@instruction"/></b>
    <xsl:text> </xsl:text>
    <code><xsl:apply-templates select="." mode="place"/></code>
  </xsl:template>

  <xsl:template name="grid">
    <xsl:variable name="ids" select="set:distinct(exit/obligation/@id)"/>
    <xsl:if test="$ids">
      <div class="wide">
        <table class="grid">
          <tr>
            <th>exit</th>
            <xsl:for-each select="$ids">
              <th title="{$meanings[@id = current()]}"><xsl:value-of select="."/></th>
            </xsl:for-each>
          </tr>
          <xsl:for-each select="exit[obligation]">
            <xsl:variable name="exit" select="."/>
            <tr>
              <td><xsl:apply-templates select="." mode="label"/></td>
              <xsl:for-each select="$ids">
                <td><xsl:apply-templates select="$exit/obligation[@id = current()]" mode="cell"/></td>
              </xsl:for-each>
            </tr>
          </xsl:for-each>
        </table>
      </div>
    </xsl:if>
    <xsl:call-template name="entry-grid"/>
    <xsl:if test="(entry | exit)/obligation"><xsl:call-template name="legend"/></xsl:if>
  </xsl:template>

  <xsl:template name="legend">
    <p class="legend">
      <span class="mark proved">&#x2713;</span> proved <span class="mark refuted">&#x2717;</span> refuted
      <span class="mark unknown">?</span> unknown <span class="mark waived">w</span> waived
      <span class="mark not-applicable">&#x2013;</span> not applicable
    </p>
  </xsl:template>
</xsl:stylesheet>
