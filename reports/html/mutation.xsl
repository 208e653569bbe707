<?xml version="1.0" encoding="UTF-8"?>
<!-- The faults that were planted in an image's entries and exits. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="mutation">
    <h3>Planted faults <xsl:apply-templates select="@verdict"/></h3>
    <p>
      <xsl:value-of select="concat(count(mutant[@as = 'refuted']), ' of ', @tried, ' mutants refuted; ',
                                   count(mutant[@as = 'unknown']), ' unknown, ', @harmless, ' harmless, ',
                                   @unexplained, ' unexplained.')"/>
    </p>
    <xsl:apply-templates select="reason"/>
    <xsl:if test="mutant[@result = 'unexplained']">
      <table class="stacked"><xsl:apply-templates select="mutant[@result = 'unexplained']"/></table>
    </xsl:if>
    <xsl:call-template name="mutants">
      <xsl:with-param name="title">Harmless</xsl:with-param>
      <xsl:with-param name="mutants" select="mutant[@result = 'harmless']"/>
    </xsl:call-template>
    <xsl:call-template name="mutants">
      <xsl:with-param name="title">Refuted or unknown</xsl:with-param>
      <xsl:with-param name="mutants" select="mutant[@result = 'caught']"/>
    </xsl:call-template>
    <xsl:if test="outside">
      <p>The profile names these effects as outside the obligations.</p>
      <table class="caveats"><xsl:apply-templates select="outside"/></table>
    </xsl:if>
  </xsl:template>

  <xsl:template name="mutants">
    <xsl:param name="title"/>
    <xsl:param name="mutants"/>
    <xsl:if test="$mutants">
      <details>
        <summary><xsl:value-of select="concat($title, ' (', count($mutants), ')')"/></summary>
        <table class="stacked"><xsl:apply-templates select="$mutants"/></table>
      </details>
    </xsl:if>
  </xsl:template>

  <xsl:template match="mutant">
    <tr>
      <td><code><xsl:apply-templates select="." mode="place"/></code><xsl:apply-templates select="." mode="source"/></td>
      <td><code><xsl:value-of select="@instruction"/></code></td>
      <td><code><xsl:value-of select="@change"/></code></td>
      <td>
        <xsl:choose>
          <xsl:when test="@result = 'caught'">
            <span class="verdict {@as}"><xsl:value-of select="@as"/></span>
            <xsl:text> </xsl:text>
            <xsl:apply-templates select="@by" mode="prose"/>
          </xsl:when>
          <xsl:when test="effect"><xsl:apply-templates select="effect"/></xsl:when>
          <xsl:otherwise>ends in the same state</xsl:otherwise>
        </xsl:choose>
      </td>
    </tr>
  </xsl:template>

  <xsl:template match="effect">
    <div>
      <xsl:value-of select="concat(@name, ' ')"/>
      <xsl:choose>
        <xsl:when test="@outside"><span class="faint"><xsl:value-of select="concat('outside: ', @outside)"/></span></xsl:when>
        <xsl:otherwise><span class="verdict unknown">unexplained</span></xsl:otherwise>
      </xsl:choose>
    </div>
  </xsl:template>
</xsl:stylesheet>
