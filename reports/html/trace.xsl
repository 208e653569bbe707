<?xml version="1.0" encoding="UTF-8"?>
<!-- A path from top to bottom, with a lane each for the GS base, CR3, the stack and IF. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template name="traces">
    <xsl:if test="entry/trace">
      <h3>GS, CR3, stack and IF along each entry</h3>
      <p class="faint">
        Each picture is one path, by the instructions that switch something. A lane says whose state is loaded once that
        instruction has run; "same" is one that is not switched. IF is "either" where a callee or the interrupted code may
        have it on.
      </p>
      <xsl:apply-templates select="entry[trace]" mode="traces"/>
    </xsl:if>
  </xsl:template>

  <xsl:template match="entry" mode="traces">
    <xsl:variable name="alike" select="../entry[@picture = current()/@picture]"/>
    <details class="pictures">
      <xsl:if test="position() = 1"><xsl:attribute name="open">open</xsl:attribute></xsl:if>
      <summary>
        <code><xsl:apply-templates select="." mode="name"/></code>
        <xsl:if test="$alike[2]"> and <xsl:value-of select="count($alike) - 1"/> more</xsl:if>
      </summary>
      <xsl:call-template name="names">
        <xsl:with-param name="title">Entries that switch by the same instructions, in the same order</xsl:with-param>
        <xsl:with-param name="names" select="$alike[last() > 1]"/>
      </xsl:call-template>
      <xsl:for-each select="../*/obligation[counterexample/trace][counterexample/@entry = $alike/@name]
                                           [(counterexample/@from = 'kernel') = ($alike/@from = 'kernel')]">
        <p>
          <xsl:apply-templates select="@verdict"/>
          <xsl:text> </xsl:text>
          <a href="#{@link}">The path on which <xsl:value-of select="@id"/> fails</a>
        </p>
      </xsl:for-each>
      <div class="pair"><xsl:apply-templates select="trace"/></div>
    </details>
  </xsl:template>

  <!-- A fault of the guard has nothing to do with the lanes. -->
  <xsl:template match="counterexample[not(finding)]/trace">
    <details><summary>GS, CR3, stack and IF along the path</summary><xsl:call-template name="figure"/></details>
  </xsl:template>

  <xsl:template match="trace" name="figure">
    <figure>
      <figcaption>
        <xsl:apply-templates select="." mode="caption"/>
        <xsl:if test="@features"><span class="faint">, with <xsl:value-of select="@features"/></span></xsl:if>
      </figcaption>
      <table class="trace">
        <tr><th>after</th><th>GS</th><th>CR3</th><th>stack</th><th>IF</th></tr>
        <xsl:apply-templates select="stage"/>
      </table>
    </figure>
  </xsl:template>

  <xsl:template match="trace" mode="caption">
    <xsl:variable name="last" select="stage[last()]"/>
    <xsl:choose>
      <xsl:when test="@ends = 'exit'">To <b><xsl:value-of select="$last"/></b></xsl:when>
      <xsl:when test="@ends = 'cut-point'">
        <xsl:text>To </xsl:text>
        <code><xsl:value-of select="$last/@location"/></code>
        <xsl:text>, where the exit code that interrupts share begins</xsl:text>
      </xsl:when>
      <xsl:otherwise>As far as <code><xsl:value-of select="$last/@location"/></code></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="stage">
    <xsl:variable name="before" select="preceding-sibling::stage[1]"/>
    <tr>
      <xsl:if test="@marked = 'true'"><xsl:attribute name="class">marked</xsl:attribute></xsl:if>
      <td>
        <code><xsl:value-of select="."/></code>
        <div class="faint">
          <xsl:value-of select="@location"/>
          <xsl:apply-templates select="." mode="source"/>
          <xsl:for-each select="@stack-name[not(. = $before/@stack-name)]">; stack: <xsl:value-of select="."/></xsl:for-each>
          <xsl:if test="@then">; then <xsl:value-of select="@then"/> more</xsl:if>
        </div>
        <xsl:apply-templates select="@marked[. = 'true']
                                     [not($before/@marked = 'true' and (../../@window-from or ../following-sibling::stage))]"/>
      </td>
      <xsl:call-template name="lane"><xsl:with-param name="name" select="'gs'"/></xsl:call-template>
      <xsl:call-template name="lane"><xsl:with-param name="name" select="'cr3'"/></xsl:call-template>
      <xsl:call-template name="lane"><xsl:with-param name="name" select="'stack'"/></xsl:call-template>
      <xsl:call-template name="lane"><xsl:with-param name="name" select="'interrupts'"/></xsl:call-template>
    </tr>
  </xsl:template>

  <xsl:template match="@marked">
    <xsl:variable name="trace" select="../.."/>
    <b>
      <xsl:choose>
        <xsl:when test="$trace/@window-from != $trace/@window-to">
          <xsl:value-of select="concat('The window: from ', $trace/@window-from, ' to ', $trace/@window-to)"/>
        </xsl:when>
        <xsl:when test="$trace/@window-from">The window: at <xsl:value-of select="$trace/@window-from"/></xsl:when>
        <xsl:when test="../following-sibling::stage">It is decided here</xsl:when>
        <xsl:otherwise>It shows here</xsl:otherwise>
      </xsl:choose>
    </b>
  </xsl:template>

  <!-- A lane is labelled where it changes, and in a finding's window. -->
  <xsl:template name="lane">
    <xsl:param name="name"/>
    <xsl:variable name="before" select="preceding-sibling::stage[1]"/>
    <xsl:variable name="given" select="@*[name() = $name]"/>
    <xsl:variable name="value" select="concat($given, substring('same', 1, 4 * not($given)))"/>
    <xsl:variable name="is-new" select="not($before) or $given != $before/@*[name() = $name] or
                                        ($name = 'stack' and string(@stack-name) != string($before/@stack-name))"/>
    <td class="lane {$value}{substring(' new', 1, 4 * $is-new)}">
      <xsl:if test="$is-new or @marked = 'true'"><xsl:value-of select="$value"/></xsl:if>
    </td>
  </xsl:template>
</xsl:stylesheet>
