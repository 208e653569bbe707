<?xml version="1.0" encoding="UTF-8"?>
<!-- An obligation that does not hold, and the machine state that shows it. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template name="faults">
    <xsl:if test="(entry | exit)/obligation[@finding]"><h3>Findings</h3></xsl:if>
    <xsl:apply-templates select="(entry | exit)/obligation[@verdict = 'refuted']"/>
    <xsl:apply-templates select="(entry | exit)/obligation[@verdict = 'unknown']"/>
  </xsl:template>

  <xsl:template match="obligation">
    <article class="{@verdict}" id="{@link}">
      <h4>
        <xsl:apply-templates select="@verdict"/>
        <xsl:value-of select="concat(' ', @id, ' ')"/>
        <span class="where">at <xsl:apply-templates select=".." mode="label"/></span>
        <xsl:apply-templates select=".." mode="source"/>
      </h4>
      <xsl:apply-templates select="." mode="claim"/>
      <xsl:apply-templates select="reason | counterexample | ../reason[not(current()/*)]"/>
    </article>
  </xsl:template>

  <xsl:template match="*" mode="claim">
    <p class="faint">
      <xsl:value-of select="concat('The claim: ', $meanings[@id = current()/@id or @id = current()/@obligation], ' ')"/>
      <xsl:apply-templates select="@finding"/>
    </p>
  </xsl:template>

  <xsl:template match="counterexample | witness">
    <div class="state">
      <div>
        <dl>
          <xsl:call-template name="fact">
            <xsl:with-param name="label">frame</xsl:with-param>
            <xsl:with-param name="value" select="summary"/>
          </xsl:call-template>
          <dt>machine</dt>
          <dd><xsl:apply-templates select="." mode="machine"/></dd>
          <xsl:apply-templates select="@entry | finding | advice | replay" mode="fact"/>
        </dl>
        <xsl:if test="difference">
          <table class="beside">
            <tr>
              <th/>
              <th><xsl:value-of select="(@instruction | ancestor::exit/@instruction)[last()]"/></th>
              <th>reference (iretq)</th>
            </tr>
            <xsl:apply-templates select="difference"/>
          </table>
        </xsl:if>
      </div>
      <div>
        <xsl:if test="value"><div class="words"><xsl:apply-templates select="value"/></div></xsl:if>
        <xsl:if test="live">
          <details>
            <summary>What the exit instruction finds</summary>
            <div class="words"><xsl:apply-templates select="live"/></div>
          </details>
        </xsl:if>
      </div>
    </div>
    <xsl:apply-templates select="trace"/>
    <xsl:apply-templates select="listing"/>
  </xsl:template>

  <xsl:template match="*" mode="machine">
    <xsl:choose>
      <xsl:when test="@vendor = 'intel'">Intel</xsl:when>
      <xsl:when test="@vendor = 'amd'">AMD</xsl:when>
      <xsl:otherwise>Intel and AMD</xsl:otherwise>
    </xsl:choose>
    <xsl:if test="@va-bits">, <xsl:value-of select="@va-bits"/>-bit addresses</xsl:if>
    <xsl:for-each select="feature[@enabled = 'true']">, <xsl:value-of select="@name"/> on</xsl:for-each>
    <xsl:for-each select="feature[@enabled != 'true']">, <xsl:value-of select="@name"/> off</xsl:for-each>
  </xsl:template>

  <xsl:template match="finding[@location]" mode="fact">
    <dt>finding</dt>
    <dd>
      <code><xsl:value-of select="@location"/></code>: <xsl:apply-templates select="." mode="prose"/>
      <xsl:apply-templates select="." mode="source"/>
    </dd>
  </xsl:template>

  <xsl:template match="replay" mode="fact">
    <dt><xsl:value-of select="@emulator"/></dt>
    <dd>
      <b class="{@result}">
        <xsl:value-of select="translate(@result, '-', ' ')"/>
        <xsl:if test="@result = 'cannot-show'"> it, so it confirms nothing</xsl:if>
      </b>
      <xsl:if test="@note">: <xsl:value-of select="@note"/></xsl:if>
    </dd>
  </xsl:template>

  <xsl:template match="difference">
    <tr>
      <td><xsl:value-of select="@what"/></td>
      <td class="actual"><xsl:value-of select="@actual"/></td>
      <td><xsl:value-of select="@reference"/></td>
    </tr>
  </xsl:template>

  <!-- The words that the summary names are the ones that depart from an ordinary frame. -->
  <xsl:template match="value | live">
    <div>
      <xsl:if test="self::value and contains(concat(' ', ../summary), concat(' ', @name, ' ='))">
        <xsl:attribute name="class">deciding</xsl:attribute>
      </xsl:if>
      <span class="faint"><xsl:value-of select="@name"/></span>
      <span><xsl:value-of select="."/></span>
    </div>
  </xsl:template>

  <!-- A long path shows what decided it, with a step to either side, and keeps the rest folded. -->
  <xsl:template match="listing[count(step) > 16]">
    <xsl:variable name="deciding" select="step[@deciding = 'true']"/>
    <table class="listing">
      <xsl:for-each select="$deciding | $deciding/following-sibling::*[1] | $deciding/preceding-sibling::*[1] |
                            step[last()]">
        <xsl:variable name="before" select="preceding-sibling::*[position() &lt;= 2]"/>
        <xsl:variable name="near" select="$before | ."/>
        <xsl:if test="$before and not($near/@deciding = 'true')">
          <tr class="faint"><td colspan="3">&#x22ee;</td></tr>
        </xsl:if>
        <xsl:apply-templates select="."/>
      </xsl:for-each>
    </table>
    <xsl:call-template name="whole-path"/>
  </xsl:template>

  <!-- What an entry lacks, no step decides. -->
  <xsl:template match="*[@from]/listing[count(step) > 16][not(step/@deciding = 'true')]" priority="1">
    <table class="listing">
      <tr class="faint"><td colspan="3">&#x22ee;</td></tr>
      <xsl:apply-templates select="step[position() > last() - 6]"/>
    </table>
    <xsl:call-template name="whole-path"/>
  </xsl:template>

  <xsl:template name="whole-path">
    <details>
      <summary>The whole path (<xsl:value-of select="count(step)"/> instructions)</summary>
      <table class="listing"><xsl:apply-templates select="step"/></table>
    </details>
  </xsl:template>

  <xsl:template match="listing">
    <table class="listing"><xsl:apply-templates select="step"/></table>
  </xsl:template>

  <xsl:template match="step">
    <tr>
      <xsl:if test="@deciding = 'true'"><xsl:attribute name="class">deciding</xsl:attribute></xsl:if>
      <td class="faint"><xsl:value-of select="@address"/></td>
      <td><xsl:value-of select="@location"/></td>
      <td><xsl:value-of select="."/><xsl:apply-templates select="." mode="source"/></td>
    </tr>
  </xsl:template>
</xsl:stylesheet>
