<?xml version="1.0" encoding="UTF-8"?>
<!-- The paths from entries, through their guards, to exits. Entries whose paths are alike share a lane. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:exsl="http://exslt.org/common" xmlns:set="http://exslt.org/sets"
                exclude-result-prefixes="exsl set">
  <xsl:variable name="line-height" select="17"/>
  <xsl:variable name="exit-pitch" select="58"/>

  <!-- One <lane> an entry; its text is the key by which alike lanes are found. -->
  <xsl:template match="entry" mode="lane">
    <xsl:param name="exits"/>
    <xsl:variable name="name" select="@name"/>
    <xsl:variable name="guards" select="$exits[starts-with(@instruction, 'sys')]/route[@entry = $name]/admitted-when"/>
    <lane name="{@name}" via="{@via}" verdict="{@verdict}">
      <xsl:value-of select="concat(@via, @verdict)"/>
      <xsl:for-each select="$guards/test">
        <test><xsl:value-of select="."/></test>
      </xsl:for-each>
      <xsl:for-each select="decision[not($guards/test)]">
        <test><xsl:value-of select="@instruction"/></test>
      </xsl:for-each>
      <xsl:for-each select="$exits">
        <xsl:variable name="place" select="position()"/>
        <!-- The route of its namesake from kernel mode has no outcomes. -->
        <xsl:for-each select="route[@entry = $name][outcome or not(../route/outcome)]">
          <edge to="{$place}" verdict="{@verdict}" slow="{not(starts-with(../@instruction, 'sys'))}">
            <xsl:value-of select="concat($place, @verdict)"/>
          </edge>
        </xsl:for-each>
      </xsl:for-each>
    </lane>
  </xsl:template>

  <xsl:template name="clipped">
    <xsl:param name="text"/>
    <xsl:param name="most"/>
    <xsl:value-of select="substring($text, 1, $most)"/>
    <xsl:if test="string-length($text) > $most">&#x2026;</xsl:if>
  </xsl:template>

  <xsl:template name="box">
    <xsl:param name="x"/>
    <xsl:param name="y"/>
    <xsl:param name="title"/>
    <xsl:param name="note"/>
    <g class="{@verdict}" transform="translate({$x} {$y - 22})">
      <title><xsl:value-of select="concat($title, ' ', $note)"/></title>
      <rect width="250" height="44" rx="7"/>
      <text x="11" y="18" class="strong">
        <xsl:call-template name="clipped">
          <xsl:with-param name="text" select="$title"/>
          <xsl:with-param name="most" select="31"/>
        </xsl:call-template>
      </text>
      <text x="11" y="35" class="weak">
        <xsl:call-template name="clipped">
          <xsl:with-param name="text" select="$note"/>
          <xsl:with-param name="most" select="31"/>
        </xsl:call-template>
      </text>
    </g>
  </xsl:template>

  <xsl:template match="lane" mode="guard">
    <xsl:param name="y"/>
    <xsl:variable name="height" select="count(test) * $line-height + 14"/>
    <g class="guard" transform="translate(272 {$y - $height div 2})">
      <rect width="448" height="{$height}" rx="7"/>
      <xsl:for-each select="test">
        <text x="11" y="{position() * $line-height + 2}">
          <title><xsl:value-of select="."/></title>
          <xsl:call-template name="clipped">
            <xsl:with-param name="text" select="."/>
            <xsl:with-param name="most" select="64"/>
          </xsl:call-template>
        </text>
      </xsl:for-each>
    </g>
  </xsl:template>

  <xsl:template match="lane">
    <xsl:param name="y"/>
    <xsl:param name="exits-top"/>
    <xsl:variable name="others" select="count(../lane[. = current()]) - 1"/>
    <xsl:variable name="slow" select="not(test or edge/@slow = 'false')"/>
    <xsl:if test="edge"><path class="{@verdict} slow-{$slow}" d="M250 {$y} H720"/></xsl:if>
    <xsl:for-each select="edge">
      <xsl:variable name="end" select="$exits-top + (@to - 0.5) * $exit-pitch"/>
      <path class="{@verdict} slow-{@slow}" d="M720 {$y} C765 {$y} 765 {$end} 810 {$end}"/>
    </xsl:for-each>
    <xsl:call-template name="box">
      <xsl:with-param name="x" select="0"/>
      <xsl:with-param name="y" select="$y"/>
      <xsl:with-param name="title" select="@name"/>
      <xsl:with-param name="note">
        <xsl:value-of select="@via"/>
        <xsl:if test="$others">, and <xsl:value-of select="$others"/> more like it</xsl:if>
      </xsl:with-param>
    </xsl:call-template>
    <xsl:apply-templates select="self::*[test]" mode="guard">
      <xsl:with-param name="y" select="$y"/>
    </xsl:apply-templates>
  </xsl:template>

  <xsl:template name="drawing">
    <xsl:variable name="exits" select="exit[route][not(@returns = 'kernel')]"/>
    <xsl:variable name="all">
      <xsl:apply-templates select="entry[not(@from = 'kernel')]" mode="lane">
        <xsl:with-param name="exits" select="$exits"/>
      </xsl:apply-templates>
    </xsl:variable>
    <xsl:variable name="lanes" select="set:distinct(exsl:node-set($all)/lane[edge or @verdict != 'not-applicable'])"/>
    <!-- A lane is as high as an exit, and grows by a line for each test after the second. -->
    <xsl:variable name="left" select="count($lanes) * $exit-pitch + count($lanes/test[position() > 2]) * $line-height"/>
    <xsl:variable name="right" select="count($exits) * $exit-pitch"/>
    <xsl:variable name="height" select="$left * ($left >= $right) + $right * ($right > $left)"/>
    <xsl:variable name="exits-top" select="($height - $right) div 2"/>
    <div class="wide">
      <svg viewBox="-2 0 1064 {$height}" role="img" aria-label="The paths from entries to exits">
        <xsl:for-each select="$lanes">
          <xsl:variable name="place" select="position()"/>
          <xsl:variable name="lines" select="count($lanes[position() &lt; $place]/test[position() > 2]) +
                                             count(test[position() > 2]) div 2"/>
          <xsl:apply-templates select=".">
            <xsl:with-param name="y"
                            select="($height - $left) div 2 + ($place - 0.5) * $exit-pitch + $lines * $line-height"/>
            <xsl:with-param name="exits-top" select="$exits-top"/>
          </xsl:apply-templates>
        </xsl:for-each>
        <xsl:for-each select="$exits">
          <xsl:call-template name="box">
            <xsl:with-param name="x" select="810"/>
            <xsl:with-param name="y" select="$exits-top + (position() - 0.5) * $exit-pitch"/>
            <xsl:with-param name="title" select="@instruction"/>
            <xsl:with-param name="note"><xsl:apply-templates select="." mode="place"/></xsl:with-param>
          </xsl:call-template>
        </xsl:for-each>
      </svg>
    </div>
    <p class="legend">A solid line is a fast exit, taken when the tests in its box hold. A dashed line leads to IRET.</p>
  </xsl:template>
</xsl:stylesheet>
