<?xml version="1.0" encoding="UTF-8"?>
<!-- A review's costs, and the pages that are touched under the user's CR3. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:str="http://exslt.org/strings"
                exclude-result-prefixes="str">
  <xsl:include href="review-losses.xsl"/>
  <xsl:variable name="cost-keys" select="str:tokenize('exit instructions cr3-writes serialising indirect-branches
                                                       retpolines patched-jumps code-pages data-pages reveals-base')"/>

  <xsl:template name="review-costs">
    <xsl:variable name="calls" select="cost-pair[starts-with(@via, 'sys')]"/>
    <xsl:variable name="others" select="cost-pair[not(starts-with(@via, 'sys'))]"/>
    <xsl:call-template name="review-hardening"/>
    <xsl:if test="cost-pair">
      <h3>The cost of an ordinary call, in counts</h3>
      <xsl:call-template name="cost-table"><xsl:with-param name="pairs" select="$calls"/></xsl:call-template>
    </xsl:if>
    <xsl:if test="$others">
      <details>
        <summary>Interrupts and other entries</summary>
        <xsl:call-template name="cost-table"><xsl:with-param name="pairs" select="$others"/></xsl:call-template>
        <xsl:apply-templates select="$others[cost/page]" mode="pages"/>
      </details>
    </xsl:if>
    <xsl:apply-templates select="$calls[cost/page]" mode="pages"/>
  </xsl:template>

  <xsl:template name="cost-table">
    <xsl:param name="pairs"/>
    <xsl:if test="$pairs">
      <div class="wide">
        <table class="costs">
          <tr>
            <th>entry</th>
            <th>isolation</th>
            <xsl:for-each select="$cost-keys[. != 'reveals-base']">
              <th><xsl:value-of select="translate(., '-', ' ')"/></th>
            </xsl:for-each>
            <th>they reveal the KASLR offset</th>
          </tr>
          <xsl:apply-templates select="$pairs"/>
        </table>
      </div>
    </xsl:if>
  </xsl:template>

  <xsl:template match="cost-pair">
    <xsl:variable name="costs" select="cost"/>
    <tr>
      <td><code class="unbroken"><xsl:value-of select="@entry"/></code><xsl:apply-templates select="cost/reason"/></td>
      <td><xsl:value-of select="@isolation"/></td>
      <xsl:for-each select="$cost-keys">
        <xsl:variable name="old" select="string($costs[@build = 'old']/@*[name() = current()])"/>
        <xsl:variable name="new" select="string($costs[@build = 'new']/@*[name() = current()])"/>
        <td class="unbroken">
          <xsl:if test="$old != $new">
            <xsl:attribute name="class">unbroken deciding</xsl:attribute>
            <xsl:value-of select="concat($old, ' &#x2192; ')"/>
          </xsl:if>
          <xsl:value-of select="$new"/>
        </td>
      </xsl:for-each>
    </tr>
  </xsl:template>

  <xsl:template match="cost-pair" mode="pages">
    <h3>Pages that <code><xsl:value-of select="@entry"/></code> touches under the user's CR3</h3>
    <div class="pair">
      <xsl:for-each select="cost[page]">
        <div>
          <p class="faint"><xsl:value-of select="@build"/></p>
          <div class="wide">
            <table class="listing">
              <xsl:for-each select="page">
                <tr>
                  <td><xsl:value-of select="@kind"/></td>
                  <td><xsl:value-of select="@location"/></td>
                  <td>
                    <xsl:if test="@reveals-base = 'true'">
                      <b>at a fixed distance from the kernel's text, so it reveals the KASLR offset</b>
                    </xsl:if>
                  </td>
                </tr>
              </xsl:for-each>
            </table>
          </div>
        </div>
      </xsl:for-each>
    </div>
  </xsl:template>
</xsl:stylesheet>
