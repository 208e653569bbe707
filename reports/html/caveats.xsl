<?xml version="1.0" encoding="UTF-8"?>
<!-- Assumptions and waivers, each with its scope and what rests on it. The user's own stand apart, and first. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <!-- A review shows the new build's twice, and the links lead to the first. -->
  <xsl:template name="your-caveats">
    <xsl:param name="again" select="false()"/>
    <xsl:if test="*[@yours = 'true']">
      <h3>Your assumptions and waivers</h3>
      <table class="caveats yours">
        <xsl:apply-templates select="*[@yours = 'true']"><xsl:with-param name="again" select="$again"/></xsl:apply-templates>
      </table>
    </xsl:if>
  </xsl:template>

  <xsl:template name="caveats">
    <xsl:variable name="others" select="*[@yours = 'false']"/>
    <xsl:if test="$others[self::assumption]">
      <h3>Assumed, not proved</h3>
      <table class="caveats"><xsl:apply-templates select="$others[self::assumption]"/></table>
    </xsl:if>
    <xsl:if test="$others[self::waiver]">
      <h3>Waived</h3>
      <table class="caveats"><xsl:apply-templates select="$others[self::waiver]"/></table>
    </xsl:if>
    <xsl:if test="$others[self::saves]">
      <h3>Stored in the frame on purpose, and left out of entry-frame</h3>
      <table class="caveats"><xsl:apply-templates select="$others[self::saves]"/></table>
    </xsl:if>
    <xsl:if test="proved-claim">
      <h3>Claimed by the profile, and proved</h3>
      <table class="caveats"><xsl:apply-templates select="proved-claim"/></table>
    </xsl:if>
  </xsl:template>

  <xsl:template match="assumption | waiver | saves | proved-claim | outside">
    <xsl:param name="again" select="false()"/>
    <tr>
      <xsl:apply-templates select="@anchor[not($again)]"/>
      <td>
        <code><xsl:value-of select="@id"/></code>
        <div class="faint"><xsl:apply-templates select="." mode="origin"/></div>
      </td>
      <td>
        <xsl:apply-templates select="." mode="statement"/>
        <xsl:if test="@reason"><div class="faint"><xsl:apply-templates select="@reason" mode="prose"/></div></xsl:if>
        <xsl:apply-templates select="." mode="reliance"/>
        <xsl:if test="@meaning and not(contains(@meaning, .))">
          <details><summary>As the profile writes it</summary><code><xsl:value-of select="."/></code></details>
        </xsl:if>
      </td>
    </tr>
  </xsl:template>

  <xsl:template match="*" mode="origin">
    <xsl:choose>
      <xsl:when test="@yours = 'true' and self::saves">your exception to entry-frame</xsl:when>
      <xsl:when test="@yours = 'true'">your <xsl:value-of select="name()"/></xsl:when>
      <xsl:when test="@source = 'profile'">your profile</xsl:when>
      <xsl:when test="@source = 'built-in'">built-in profile</xsl:when>
      <xsl:when test="@source = 'image'">from the image</xsl:when>
      <xsl:otherwise><xsl:value-of select="@source"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="*" mode="statement">
    <xsl:apply-templates select="@meaning | self::*[not(@meaning)]" mode="prose"/>
    <xsl:if test="@scope">
      <div class="scope"><span class="faint">Scope: </span><xsl:apply-templates select="@scope" mode="prose"/></div>
    </xsl:if>
  </xsl:template>

  <xsl:template match="*" mode="reliance">
    <xsl:for-each select="needed-by">
      <xsl:variable name="alike" select="../needed-by[@obligation = current()/@obligation][@without = current()/@without]
                                                     [string(@address) = string(current()/@address)]"/>
      <xsl:if test="generate-id() = generate-id($alike)">
        <div class="need">
          <xsl:value-of select="concat('Without it, ', @obligation, ' is ')"/>
          <span class="verdict {@without}"><xsl:value-of select="@without"/></span>
          <xsl:if test="@address"> at <xsl:apply-templates select="." mode="label"/></xsl:if>
          <xsl:text> for </xsl:text>
          <xsl:call-template name="some-names">
            <xsl:with-param name="title">these entries</xsl:with-param>
            <xsl:with-param name="names" select="$alike"/>
          </xsl:call-template>
        </div>
      </xsl:if>
    </xsl:for-each>
    <xsl:if test="@retried and (not(needed-by) or @retried &lt; count(used-by))">
      <div class="faint">
        <xsl:value-of select="concat('Entries that were run again without it: ', @retried, ' of ', count(used-by), '.')"/>
        <xsl:if test="not(needed-by)"> None of their verdicts fell.</xsl:if>
      </div>
    </xsl:if>
    <xsl:if test="used-by">
      <div class="users">
        <xsl:if test="not(used-by[5])"><span class="faint">Resting on it: the verdicts of </span></xsl:if>
        <xsl:call-template name="some-names">
          <xsl:with-param name="title">The entries whose verdicts rest on it</xsl:with-param>
          <xsl:with-param name="names" select="used-by"/>
        </xsl:call-template>
      </div>
    </xsl:if>
  </xsl:template>

  <xsl:template match="waiver[@id = ../*/@waiver or @id = ../*/obligation/@waiver]" mode="reliance">
    <div class="users">
      <span class="faint">It waives </span>
      <xsl:call-template name="some-names">
        <xsl:with-param name="title">these verdicts</xsl:with-param>
        <xsl:with-param name="names" select="(../exit | ../*/obligation)[@waiver = current()/@id]"/>
      </xsl:call-template>
    </div>
  </xsl:template>

  <xsl:template match="exit" mode="name">
    <xsl:value-of select="concat(@instruction, ' ')"/>
    <xsl:apply-templates select="." mode="place"/>
  </xsl:template>

  <xsl:template match="obligation" mode="name">
    <xsl:value-of select="concat(@id, ' of ')"/>
    <xsl:apply-templates select=".." mode="name"/>
  </xsl:template>
</xsl:stylesheet>
