<?xml version="1.0" encoding="UTF-8"?>
<!-- The proof of a policy. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="policy">
    <xsl:call-template name="heading"/>
    <dl class="identity">
      <xsl:apply-templates select="@file | @star | @va-bits" mode="fact"/>
      <xsl:call-template name="fact">
        <xsl:with-param name="label">clobbers</xsl:with-param>
        <xsl:with-param name="value">
          <xsl:for-each select="clobber"><xsl:value-of select="concat(@name, ' ')"/></xsl:for-each>
        </xsl:with-param>
      </xsl:call-template>
    </dl>
    <xsl:call-template name="your-caveats"/>
    <xsl:call-template name="grid"/>
    <xsl:call-template name="faults"/>
    <h3>Clauses</h3>
    <table class="stacked"><xsl:apply-templates select="clause"/></table>
    <xsl:apply-templates select="needless-refusal"/>
    <xsl:call-template name="caveats"/>
  </xsl:template>

  <xsl:template match="clause">
    <tr>
      <td class="tight"><b><xsl:value-of select="@name"/></b></td>
      <td><code><xsl:value-of select="@expression"/></code></td>
      <td class="most">
        <xsl:choose>
          <xsl:when test="@needed = 'true'">
            <details>
              <summary>needed for <xsl:value-of select="@obligation"/></summary>
              <xsl:apply-templates select="witness"/>
            </details>
          </xsl:when>
          <xsl:when test="@needed = 'false'">not needed</xsl:when>
          <xsl:otherwise>undecided</xsl:otherwise>
        </xsl:choose>
        <xsl:apply-templates select="reason"/>
      </td>
    </tr>
  </xsl:template>

  <xsl:template match="needless-refusal">
    <xsl:if test="@exists = 'false'"><p>Every frame that the policy refuses needs IRET.</p></xsl:if>
    <xsl:if test="witness">
      <h3>A frame that it refuses, and the fast exit could serve</h3>
    </xsl:if>
    <xsl:apply-templates select="witness | reason"/>
  </xsl:template>
</xsl:stylesheet>
