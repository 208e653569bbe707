<?xml version="1.0" encoding="UTF-8"?>
<!-- The check of one image. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:set="http://exslt.org/sets"
                exclude-result-prefixes="set">
  <xsl:template match="image">
    <xsl:call-template name="heading"/>
    <dl class="identity"><xsl:apply-templates select="@error | @version | @sha256 | @profile" mode="fact"/></dl>
    <xsl:if test="not(parent::build)"><nav/></xsl:if>
    <xsl:call-template name="your-caveats">
      <xsl:with-param name="again" select="parent::build/@side = 'new'"/>
    </xsl:call-template>
    <xsl:if test="(entry | exit)/obligation"><h3>Verdicts</h3></xsl:if>
    <xsl:call-template name="grid"/>
    <xsl:apply-templates select="exit/obligation[@verdict = 'waived']" mode="excuse"/>
    <xsl:call-template name="faults"/>
    <xsl:call-template name="doubts"/>
    <xsl:if test="exit/route">
      <h3>Paths</h3>
      <xsl:call-template name="drawing"/>
    </xsl:if>
    <xsl:call-template name="traces"/>
    <xsl:variable name="guarded" select="exit[starts-with(@instruction, 'sys')]/route[admitted-when]"/>
    <xsl:if test="$guarded"><h3>Guards</h3></xsl:if>
    <xsl:apply-templates select="$guarded" mode="guard"/>
    <xsl:if test="exit[not(obligation)]">
      <h3>Other return instructions</h3>
      <table class="stacked"><xsl:apply-templates select="exit[not(obligation)]" mode="other"/></table>
    </xsl:if>
    <xsl:apply-templates select="mutation"/>
    <xsl:if test="inferred">
      <h3>Worked out from the image</h3>
      <dl><xsl:apply-templates select="inferred" mode="fact"/></dl>
    </xsl:if>
    <xsl:if test="entry"><xsl:call-template name="coverage"/></xsl:if>
    <xsl:call-template name="caveats"/>
  </xsl:template>

  <xsl:template match="inferred" mode="fact">
    <dt><xsl:value-of select="@name"/></dt>
    <dd><xsl:apply-templates select="." mode="prose"/></dd>
  </xsl:template>

  <xsl:template match="obligation" mode="excuse">
    <p class="excuse">
      <xsl:value-of select="concat(@id, ' at ')"/>
      <xsl:apply-templates select=".." mode="place"/>
      <xsl:value-of select="concat(' is waived ', reason[last()], ' (')"/>
      <a href="#{@link}"><xsl:value-of select="@waiver"/></a>
      <xsl:text>)</xsl:text>
    </p>
  </xsl:template>

  <xsl:template name="doubts">
    <!-- An interrupt need not return, and only one that was followed to its end has an obligation proved. -->
    <xsl:variable name="open" select=". | exit |
        entry[not((@via = 'interrupt' or @from = 'kernel') and obligation/@verdict = 'proved')]"/>
    <xsl:variable name="reasons" select="$open[@verdict = 'unknown' or @verdict = 'refuted']/reason"/>
    <xsl:if test="$reasons"><h3>What was left open</h3></xsl:if>
    <xsl:for-each select="set:distinct($reasons)">
      <xsl:variable name="affected" select="$reasons[. = current()]/.."/>
      <article class="unknown">
        <p>
          <span class="verdict unknown">unknown</span>
          <xsl:text> </xsl:text>
          <xsl:apply-templates select="." mode="prose"/>
          <xsl:apply-templates select="." mode="source"/>
        </p>
        <xsl:call-template name="names">
          <xsl:with-param name="title">Entries and exits affected</xsl:with-param>
          <xsl:with-param name="names" select="$affected[self::entry] | $affected/@location"/>
        </xsl:call-template>
      </article>
    </xsl:for-each>
  </xsl:template>

  <!-- Entries that share a guard are told together, at the first of them. -->
  <xsl:template match="route" mode="guard">
    <xsl:variable name="own" select="admitted-when"/>
    <xsl:variable name="alike"
                  select="../route[admitted-when[@expression = $own/@expression]
                                                [string(test[last()]/@address) = string($own/test[last()]/@address)]]"/>
    <xsl:if test="generate-id() = generate-id($alike)">
      <h4 class="guard">
        <xsl:for-each select="$alike">
          <xsl:if test="position() > 1"> and </xsl:if>
          <code><xsl:value-of select="@entry"/></code>
        </xsl:for-each>
        <xsl:value-of select="concat(' leave', substring('s', count($alike)), ' by ', ../@instruction)"/>
        <xsl:choose>
          <xsl:when test="$own/test"> when</xsl:when>
          <xsl:otherwise> with no test of the frame</xsl:otherwise>
        </xsl:choose>
      </h4>
      <xsl:apply-templates select="$own[test]"><xsl:with-param name="alike" select="$alike"/></xsl:apply-templates>
    </xsl:if>
  </xsl:template>

  <!-- A feature is tested by no instruction, and each entry settles it at a place of its own. -->
  <xsl:template match="admitted-when">
    <xsl:param name="alike"/>
    <table class="listing">
      <xsl:for-each select="test">
        <tr>
          <td><b><xsl:value-of select="."/></b></td>
          <xsl:variable name="same" select="$alike/admitted-when/test[. = current()]"/>
          <xsl:variable name="places" select=". | set:distinct($same/@address)/.."/>
          <td>
            <xsl:for-each select="$places"><div><xsl:apply-templates select="." mode="place"/></div></xsl:for-each>
          </td>
          <td>
            <xsl:value-of select="@instruction"/>
            <xsl:apply-templates select="$places" mode="source"/>
          </td>
        </tr>
      </xsl:for-each>
    </table>
  </xsl:template>

  <xsl:template match="exit" mode="other">
    <tr>
      <td><xsl:apply-templates select="@verdict"/></td>
      <td class="tight"><xsl:apply-templates select="." mode="label"/></td>
      <td>
        <xsl:if test="@returns = 'kernel' and not(reason)">returns only to the kernel</xsl:if>
        <xsl:apply-templates select="reason"/>
        <xsl:if test="@link"><a href="#{@link}"><xsl:value-of select="@waiver"/></a></xsl:if>
      </td>
    </tr>
  </xsl:template>

  <xsl:template name="coverage">
    <h3>What was covered</h3>
    <xsl:call-template name="names">
      <xsl:with-param name="title">Entry points</xsl:with-param>
      <xsl:with-param name="names" select="entry"/>
    </xsl:call-template>
    <xsl:call-template name="names">
      <xsl:with-param name="title">Features, each both ways</xsl:with-param>
      <xsl:with-param name="names" select="feature/@name"/>
    </xsl:call-template>
    <xsl:call-template name="names">
      <xsl:with-param name="title">Calls entered</xsl:with-param>
      <xsl:with-param name="names" select="call[@treatment = 'entered']/@name"/>
    </xsl:call-template>
    <xsl:call-template name="names">
      <xsl:with-param name="title">Calls summarised</xsl:with-param>
      <xsl:with-param name="names" select="call[@treatment = 'summarised']/@name"/>
    </xsl:call-template>
    <xsl:if test="match">
      <details>
        <summary>Bytes that spell an exit and are none (<xsl:value-of select="count(match)"/>)</summary>
        <xsl:call-template name="table">
          <xsl:with-param name="rows" select="match"/>
          <xsl:with-param name="columns">address location kind inside count</xsl:with-param>
        </xsl:call-template>
      </details>
    </xsl:if>
    <xsl:for-each select="exit[route/witness]">
      <details>
        <summary>A state that reaches <xsl:apply-templates select="." mode="label"/></summary>
        <xsl:apply-templates select="(route/witness)[1]"/>
      </details>
    </xsl:for-each>
  </xsl:template>
</xsl:stylesheet>
