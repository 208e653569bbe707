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
      <span class="faint source"><xsl:value-of select="concat(' ', @file, ':', @line)"/></span>
    </xsl:if>
  </xsl:template>

  <!-- A row of a definition list, left out if there is nothing to say. -->
  <xsl:template name="fact">
    <xsl:param name="label"/>
    <xsl:param name="value"/>
    <xsl:if test="string($value)">
      <dt><xsl:value-of select="$label"/></dt>
      <dd>
        <xsl:call-template name="prose"><xsl:with-param name="text" select="string($value)"/></xsl:call-template>
      </dd>
    </xsl:if>
  </xsl:template>

  <xsl:template match="@* | *" mode="fact">
    <xsl:call-template name="fact">
      <xsl:with-param name="label" select="name()"/>
      <xsl:with-param name="value" select="."/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="reason">
    <p class="reason"><xsl:apply-templates select="." mode="prose"/><xsl:apply-templates select="." mode="source"/></p>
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

  <xsl:template match="@anchor"><xsl:attribute name="id"><xsl:value-of select="."/></xsl:attribute></xsl:template>

  <xsl:template match="@finding">
    <a class="id" href="#{(../@link | ../@anchor)[1]}"><xsl:value-of select="."/></a>
  </xsl:template>

  <!-- What stands between backticks is code. -->
  <xsl:template match="@* | *" mode="prose" name="prose">
    <xsl:param name="text" select="string(.)"/>
    <xsl:variable name="rest" select="substring-after($text, '`')"/>
    <xsl:choose>
      <xsl:when test="contains($rest, '`') and string-length($text) &lt; 2000">
        <xsl:value-of select="substring-before($text, '`')"/>
        <code><xsl:value-of select="substring-before($rest, '`')"/></code>
        <xsl:call-template name="prose">
          <xsl:with-param name="text" select="substring-after($rest, '`')"/>
        </xsl:call-template>
      </xsl:when>
      <xsl:otherwise><xsl:value-of select="$text"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- A few names in a line, or many in a closed list. -->
  <xsl:template name="some-names">
    <xsl:param name="title"/>
    <xsl:param name="names"/>
    <xsl:for-each select="$names[last() &lt;= 4]">
      <xsl:if test="position() > 1">, </xsl:if>
      <code><xsl:apply-templates select="." mode="name"/></code>
    </xsl:for-each>
    <xsl:call-template name="names">
      <xsl:with-param name="title" select="$title"/>
      <xsl:with-param name="names" select="$names[last() > 4]"/>
    </xsl:call-template>
  </xsl:template>
</xsl:stylesheet>
