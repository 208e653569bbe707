<?xml version="1.0" encoding="UTF-8"?>
<!-- Small pieces that every part uses. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:variable name="meanings" select="/exitproof/meaning"/>

  <xsl:template match="@verdict">
    <span class="verdict {.}"><xsl:value-of select="."/></span>
  </xsl:template>

  <!-- Running cases proves nothing, so it gets words of its own. -->
  <xsl:template match="emulation/@verdict[. = 'proved']"><span class="verdict proved">agrees</span></xsl:template>
  <xsl:template match="emulation/@verdict[. = 'refuted']"><span class="verdict refuted">differs</span></xsl:template>

  <xsl:template match="*" mode="title">
    <xsl:choose>
      <xsl:when test="@name"><xsl:value-of select="@name"/></xsl:when>
      <xsl:when test="@file"><xsl:value-of select="@file"/></xsl:when>
      <xsl:otherwise><xsl:value-of select="name()"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template name="heading">
    <h2><xsl:apply-templates select="." mode="title"/><xsl:text> </xsl:text><xsl:apply-templates select="@verdict"/></h2>
  </xsl:template>

  <xsl:template match="*" mode="place">
    <xsl:value-of select="@location | @address[not(../@location)]"/>
  </xsl:template>

  <xsl:template match="*" mode="source">
    <xsl:if test="@file and @line">
      <span class="faint"><xsl:value-of select="concat(' ', @file, ':', @line)"/></span>
    </xsl:if>
  </xsl:template>

  <!-- A row of a definition list, left out if there is nothing to say. -->
  <xsl:template name="fact">
    <xsl:param name="label"/>
    <xsl:param name="value"/>
    <xsl:if test="string($value)">
      <dt><xsl:value-of select="$label"/></dt>
      <dd><xsl:value-of select="$value"/></dd>
    </xsl:if>
  </xsl:template>

  <xsl:template match="@* | *" mode="fact">
    <xsl:call-template name="fact">
      <xsl:with-param name="label" select="name()"/>
      <xsl:with-param name="value" select="."/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="reason">
    <p class="reason"><xsl:value-of select="."/></p>
  </xsl:template>

  <!-- A closed list of names. -->
  <xsl:template name="names">
    <xsl:param name="title"/>
    <xsl:param name="names"/>
    <xsl:if test="$names">
      <details>
        <summary><xsl:value-of select="concat($title, ' (', count($names), ')')"/></summary>
        <p class="names">
          <xsl:for-each select="$names">
            <code><xsl:apply-templates select="." mode="name"/></code><xsl:text> </xsl:text>
          </xsl:for-each>
        </p>
      </details>
    </xsl:if>
  </xsl:template>

  <xsl:template name="caveats">
    <xsl:if test="assumption">
      <h3>Assumed, not proved</h3>
      <table class="caveats"><xsl:apply-templates select="assumption"/></table>
    </xsl:if>
    <xsl:if test="waiver">
      <h3>Waived</h3>
      <table class="caveats"><xsl:apply-templates select="waiver"/></table>
    </xsl:if>
    <xsl:if test="saves">
      <h3>Stored in the frame on purpose, and left out of entry-frame</h3>
      <table class="caveats"><xsl:apply-templates select="saves"/></table>
    </xsl:if>
    <xsl:if test="proved-claim">
      <h3>Claimed by the profile, and proved</h3>
      <table class="caveats"><xsl:apply-templates select="proved-claim"/></table>
    </xsl:if>
  </xsl:template>

  <xsl:template match="assumption | waiver | saves | proved-claim | outside">
    <tr>
      <td><code><xsl:value-of select="@id"/></code></td>
      <td class="faint"><xsl:value-of select="@source"/></td>
      <td>
        <xsl:value-of select="."/>
        <xsl:if test="@scope"><div class="faint">Scope: <xsl:value-of select="@scope"/></div></xsl:if>
        <xsl:if test="@reason"><div class="faint"><xsl:value-of select="@reason"/></div></xsl:if>
      </td>
    </tr>
  </xsl:template>
</xsl:stylesheet>
