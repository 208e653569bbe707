<?xml version="1.0" encoding="UTF-8"?>
<!-- The proof of C functions. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="hooks" mode="title">
    <xsl:choose>
      <xsl:when test="@subject = 'linux'">Linux's exit hooks</xsl:when>
      <xsl:otherwise>exitproof's exit hooks</xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="hooks">
    <xsl:call-template name="heading"/>
    <dl class="identity"><xsl:apply-templates select="@folder | @config | @config-ignored | @tools" mode="fact"/></dl>
    <xsl:call-template name="your-caveats"/>
    <table class="stacked">
      <tr><th/><th>function</th><th>goals</th><th>contract</th></tr>
      <xsl:apply-templates select="function"/>
    </table>
    <xsl:for-each select="not-compiled">
      <p class="faint"><xsl:value-of select="concat('Not compiled: ', @name, ', which needs ', @needs)"/></p>
    </xsl:for-each>
    <xsl:apply-templates select="function[@verdict != 'proved']" mode="open"/>
    <xsl:call-template name="caveats"/>
  </xsl:template>

  <xsl:template match="function">
    <tr>
      <td><xsl:apply-templates select="@verdict"/></td>
      <td class="tight"><xsl:apply-templates select="@name"/></td>
      <td class="tight"><xsl:value-of select="concat(@proved, ' of ', @goals)"/></td>
      <td>
        <xsl:for-each select="claim"><p><xsl:apply-templates select="." mode="prose"/></p></xsl:for-each>
        <xsl:if test="@policy"><p class="faint">policy <xsl:value-of select="@policy"/></p></xsl:if>
      </td>
    </tr>
  </xsl:template>

  <xsl:template match="function" mode="open">
    <article class="{@verdict}">
      <h4><xsl:apply-templates select="@verdict"/><xsl:value-of select="concat(' ', @name)"/></h4>
      <xsl:for-each select="unproved">
        <p>Not proved: <xsl:value-of select="."/><xsl:apply-templates select="." mode="source"/></p>
      </xsl:for-each>
      <xsl:apply-templates select="reason"/>
    </article>
  </xsl:template>
</xsl:stylesheet>
