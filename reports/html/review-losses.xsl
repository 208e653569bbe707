<?xml version="1.0" encoding="UTF-8"?>
<!-- What a review finds beside the verdicts: guarantees that were lost, hardening, and the rows of a series. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="loss" mode="difference">
    <td>
      <xsl:value-of select="@obligation | @kind[not(../@obligation)]"/>
      <xsl:call-template name="affected-entries"/>
    </td>
    <td/>
    <td>
      <xsl:value-of select="summary"/>
      <xsl:if test="@address"><div><xsl:apply-templates select="." mode="site"/></div></xsl:if>
      <xsl:for-each select="frame">
        <div>
          <xsl:value-of select="concat('Only the ', @only, ' build has this frame: ', summary)"/>
          <xsl:for-each select="feature">, <xsl:value-of select="@name"/> on</xsl:for-each>
        </div>
      </xsl:for-each>
      <xsl:apply-templates select="reason"/>
    </td>
  </xsl:template>

  <xsl:template match="hardening" mode="difference">
    <td>
      <xsl:if test="@kind = 'register'">the clearing of </xsl:if>
      <xsl:value-of select="@name"/>
      <xsl:if test="@kind != 'register'"> on the way <xsl:value-of select="@part"/></xsl:if>
      <xsl:call-template name="affected-entries"/>
    </td>
    <td><xsl:apply-templates select="old" mode="measure"/><xsl:if test="not(old)">never</xsl:if></td>
    <td><xsl:apply-templates select="new" mode="measure"/><xsl:if test="not(new)">never</xsl:if></td>
  </xsl:template>

  <xsl:template match="*" mode="measure">
    <xsl:value-of select="."/>
    <xsl:if test="@callee">, to <code><xsl:value-of select="@callee"/></code></xsl:if>
    <div><xsl:apply-templates select="." mode="site"/></div>
  </xsl:template>

  <xsl:template match="*" mode="site">
    <code><xsl:apply-templates select="." mode="place"/></code>
    <xsl:apply-templates select="." mode="source"/>
  </xsl:template>

  <xsl:template name="affected-entries">
    <xsl:choose>
      <xsl:when test="from[2]">
        <xsl:call-template name="names">
          <xsl:with-param name="title">Entries</xsl:with-param>
          <xsl:with-param name="names" select="from"/>
        </xsl:call-template>
      </xsl:when>
      <xsl:when test="from"><div><code><xsl:apply-templates select="from" mode="name"/></code></div></xsl:when>
    </xsl:choose>
  </xsl:template>

  <xsl:template name="review-hardening">
    <xsl:if test="hardening">
      <h3>What the entries do for hardening</h3>
      <div class="wide">
        <table class="hardening">
          <tr><th/><th>measure</th><th>old</th><th>new</th></tr>
          <xsl:for-each select="hardening">
            <xsl:sort select="@effect = 'worse'" order="descending"/>
            <xsl:sort select="string(old) = string(new)"/>
            <tr>
              <td><xsl:apply-templates select="@effect"/></td>
              <xsl:apply-templates select="." mode="difference"/>
            </tr>
          </xsl:for-each>
        </table>
      </div>
    </xsl:if>
  </xsl:template>

  <xsl:template match="series">
    <h3>The commits of <code><xsl:value-of select="@range"/></code></h3>
    <xsl:if test="@first-worse">
      <p>The first that is worse is <code><xsl:value-of select="@first-worse"/></code>.</p>
    </xsl:if>
    <div class="wide"><table class="series"><xsl:apply-templates select="commit"/></table></div>
    <p class="faint">
      <xsl:text>The rest of this page is the review of </xsl:text>
      <xsl:if test="@shown"><code><xsl:value-of select="@shown"/></code>.</xsl:if>
      <xsl:if test="not(@shown)">the whole series against <code><xsl:value-of select="@base"/></code>.</xsl:if>
    </p>
  </xsl:template>

  <xsl:template match="series/commit">
    <tr>
      <td><xsl:apply-templates select="@effect"/></td>
      <td>
        <code><xsl:value-of select="@id"/></code>
        <xsl:text> </xsl:text>
        <b><xsl:value-of select="@subject"/></b>
        <xsl:apply-templates select="reason"/>
        <xsl:for-each select="log"><div><code class="log"><xsl:value-of select="."/></code></div></xsl:for-each>
        <xsl:if test="@spans">
          <div>compared with <code><xsl:value-of select="@against"/></code>, so this row includes what did not build since</div>
        </xsl:if>
        <xsl:for-each select="note">
          <div>
            <xsl:if test="@effect = 'none'">changed</xsl:if>
            <xsl:value-of select="concat(@effect[. != 'none'], ': ', .)"/>
          </div>
        </xsl:for-each>
        <xsl:if test="@admitted != 'same'"><div>frames that take SYSRET: <xsl:value-of select="@admitted"/></div></xsl:if>
      </td>
    </tr>
  </xsl:template>
</xsl:stylesheet>
