<?xml version="1.0" encoding="UTF-8"?>
<!-- A second pass over a finished section, which fills its empty <nav> with links to its headings and findings. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="section" mode="with-contents">
    <xsl:copy>
      <xsl:copy-of select="@*"/>
      <xsl:apply-templates mode="with-contents"/>
    </xsl:copy>
  </xsl:template>

  <xsl:template match="*" mode="with-contents"><xsl:copy-of select="."/></xsl:template>

  <xsl:template match="h3" mode="with-contents">
    <h3 id="{../@id}-{count(preceding-sibling::h3)}"><xsl:copy-of select="node()"/></h3>
  </xsl:template>

  <xsl:template match="nav" mode="with-contents">
    <xsl:if test="../h3">
      <nav aria-label="Contents">
        <ul class="parts">
          <xsl:for-each select="../h3">
            <li><a href="#{../@id}-{position() - 1}"><xsl:value-of select="."/></a></li>
          </xsl:for-each>
          <xsl:if test="..//table[contains(@class, 'grid')]">
            <li><a href="#meanings">What the obligations mean</a></li>
          </xsl:if>
        </ul>
        <ul>
          <xsl:for-each select="../article[@id]/h4">
            <li>
              <xsl:copy-of select="*[1][contains(@class, 'verdict')]"/>
              <xsl:text> </xsl:text>
              <a href="#{../@id}"><xsl:value-of select="normalize-space(concat(text(), *[@class = 'where']))"/></a>
            </li>
          </xsl:for-each>
          <xsl:for-each select="../table[@class = 'differences']/tr[@id]">
            <li>
              <xsl:copy-of select="td[1]/*"/>
              <xsl:text> </xsl:text>
              <a href="#{@id}"><xsl:for-each select="td[2]/text()"><xsl:value-of select="."/></xsl:for-each></a>
            </li>
          </xsl:for-each>
        </ul>
      </nav>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
