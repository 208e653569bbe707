<?xml version="1.0" encoding="UTF-8"?>
<!-- The grid of exits by obligations. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:set="http://exslt.org/sets"
                exclude-result-prefixes="set">
  <xsl:template match="@*" mode="mark">
    <xsl:choose>
      <xsl:when test=". = 'proved'">&#x2713;</xsl:when>
      <xsl:when test=". = 'refuted'">&#x2717;</xsl:when>
      <xsl:when test=". = 'unknown'">?</xsl:when>
      <xsl:when test=". = 'waived'">w</xsl:when>
      <xsl:otherwise>&#x2013;</xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- An obligation that is waived for some entries stands twice, and so has two marks. -->
  <xsl:template match="obligation" mode="cell">
    <xsl:param name="in-review" select="false()"/>
    <xsl:variable name="link" select="@review-link[$in-review] | @link[not($in-review and ../@review-link)]"/>
    <a class="mark {@verdict}" href="#{$link}" aria-label="{@id}: {@verdict}">
      <xsl:if test="@assumed = 'true'">
        <xsl:attribute name="class">mark assumed</xsl:attribute>
        <xsl:attribute name="aria-label"><xsl:value-of select="@id"/>: proved only by your assumption</xsl:attribute>
      </xsl:if>
      <xsl:apply-templates select="@verdict" mode="mark"/>
      <xsl:if test="@assumed = 'true'">*</xsl:if>
    </a>
  </xsl:template>

  <xsl:template match="@id" mode="column">
    <th><a href="#means-{.}"><xsl:value-of select="."/></a></th>
  </xsl:template>

  <xsl:template match="exit | needed-by" mode="label">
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
            <xsl:apply-templates select="$ids" mode="column"/>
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
      <span><span class="mark proved">&#x2713;</span> proved</span>
      <xsl:if test=".//obligation/@assumed = 'true'">
        <span><span class="mark assumed">&#x2713;*</span> proved only by an assumption of yours</span>
      </xsl:if>
      <span><span class="mark refuted">&#x2717;</span> refuted</span>
      <span><span class="mark unknown">?</span> unknown</span>
      <span><span class="mark waived">w</span> waived; beside another mark, for some entries</span>
      <span><span class="mark not-applicable">&#x2013;</span> not applicable</span>
      <span>Each mark links to its cause.</span>
    </p>
  </xsl:template>

  <xsl:template name="meanings">
    <h2>What the obligations mean</h2>
    <table class="caveats">
      <xsl:for-each select="meaning[@id = ..//obligation/@id]">
        <tr id="means-{@id}">
          <td><code><xsl:value-of select="@id"/></code></td>
          <td>
            <xsl:value-of select="."/>
            <xsl:if test="..//obligation[@id = current()/@id][@verdict = 'not-applicable']">
              <p class="faint" id="moot-{@id}">Not applicable where <xsl:value-of select="@moot"/>.</p>
            </xsl:if>
            <details><summary>Why it matters</summary><xsl:apply-templates select="@story" mode="prose"/></details>
          </td>
        </tr>
      </xsl:for-each>
    </table>
  </xsl:template>
</xsl:stylesheet>
