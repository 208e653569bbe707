<?xml version="1.0" encoding="UTF-8"?>
<!-- A report as one web page. Text from the report goes only into text nodes, never into an attribute. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:exsl="http://exslt.org/common"
                xmlns:str="http://exslt.org/strings" exclude-result-prefixes="exsl str">
  <xsl:import href="style.xsl"/>
  <xsl:import href="common.xsl"/>
  <xsl:import href="contents.xsl"/>
  <xsl:import href="table.xsl"/>
  <xsl:import href="caveats.xsl"/>
  <xsl:import href="trace.xsl"/>
  <xsl:import href="grid.xsl"/>
  <xsl:import href="counterexample.xsl"/>
  <xsl:import href="entries.xsl"/>
  <xsl:import href="drawing.xsl"/>
  <xsl:import href="image.xsl"/>
  <xsl:import href="mutation.xsl"/>
  <xsl:import href="policy.xsl"/>
  <xsl:import href="hooks.xsl"/>
  <xsl:import href="emulation.xsl"/>
  <xsl:import href="review.xsl"/>
  <xsl:import href="review-costs.xsl"/>
  <xsl:output method="html" encoding="UTF-8" doctype-system="about:legacy-compat" indent="no"/>

  <xsl:template match="/exitproof">
    <xsl:variable name="subject"><xsl:apply-templates select="." mode="subject"/></xsl:variable>
    <xsl:variable name="headline">
      <xsl:apply-templates select="." mode="headline"/>
      <xsl:if test="not(@command = 'replay')"><xsl:value-of select="@yours"/></xsl:if>
    </xsl:variable>
    <html lang="en">
      <head>
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
        <meta name="viewport" content="width=device-width, initial-scale=1"/>
        <title>
          <xsl:value-of select="concat('exitproof ', @command, ': ', $headline)"/>
          <xsl:if test="string($subject)"> (<xsl:value-of select="$subject"/>)</xsl:if>
        </title>
        <style><xsl:call-template name="style"/></style>
      </head>
      <body>
        <header class="{@verdict}">
          <xsl:if test="@verdict = 'proved' and string(@yours)"><xsl:attribute name="class">assumed</xsl:attribute></xsl:if>
          <p><xsl:value-of select="concat('exitproof ', @command, ' ', $subject)"/></p>
          <h1><xsl:value-of select="$headline"/></h1>
        </header>
        <main>
          <xsl:if test="count(*[@verdict][not(self::emulation)]) > 1">
            <section>
              <table><xsl:apply-templates select="*[@verdict]" mode="contents"/></table>
            </section>
          </xsl:if>
          <xsl:for-each select="*[not(self::meaning)]">
            <xsl:variable name="part">
              <section id="part-{count(preceding-sibling::*)}"><xsl:apply-templates select="."/></section>
            </xsl:variable>
            <xsl:apply-templates select="exsl:node-set($part)/section" mode="with-contents"/>
          </xsl:for-each>
          <xsl:if test=".//obligation"><section id="meanings"><xsl:call-template name="meanings"/></section></xsl:if>
        </main>
        <xsl:if test="@seconds">
          <footer>Took <xsl:value-of select="@seconds"/> s.</footer>
        </xsl:if>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="*" mode="contents">
    <tr>
      <td><xsl:apply-templates select="@verdict"/></td>
      <td><a href="#part-{count(preceding-sibling::*)}"><xsl:apply-templates select="." mode="title"/></a></td>
      <td><xsl:value-of select="@error"/></td>
    </tr>
  </xsl:template>

  <!-- The kernels or policies that the page is about. -->
  <xsl:template match="exitproof" mode="subject">
    <xsl:variable name="parts" select="image | policy | review/build/image"/>
    <xsl:for-each select="$parts[position() &lt;= 3]">
      <xsl:if test="position() > 1 and parent::build"> &#x2192; </xsl:if>
      <xsl:if test="position() > 1 and not(parent::build)">, </xsl:if>
      <xsl:value-of select="str:tokenize(@file | @name[not(../@file)], '/')[last()]"/>
      <xsl:if test="@version and not(contains(@file, @version))"><xsl:value-of select="concat(' ', @version)"/></xsl:if>
    </xsl:for-each>
    <xsl:if test="$parts[4]"> and <xsl:value-of select="count($parts) - 3"/> more</xsl:if>
  </xsl:template>

  <xsl:template match="exitproof" mode="headline">
    <xsl:variable name="refuted" select="count(.//obligation[@verdict = 'refuted'])"/>
    <xsl:choose>
      <xsl:when test="@verdict = 'unknown'">Unknown: not everything could be decided</xsl:when>
      <xsl:when test="review and @verdict = 'proved'">Nothing got worse</xsl:when>
      <xsl:when test="review">Something got worse</xsl:when>
      <xsl:when test="@command = 'replay' and @verdict = 'proved'">No emulator contradicts the model</xsl:when>
      <xsl:when test="@command = 'replay'">An emulator contradicts the model</xsl:when>
      <xsl:when test="@verdict = 'proved' and string(@yours)">Proved</xsl:when>
      <xsl:when test="@verdict = 'proved' and .//waiver">Proved, with the assumptions and waivers below</xsl:when>
      <xsl:when test="@verdict = 'proved' and .//assumption">Proved, with the assumptions below</xsl:when>
      <xsl:when test="@verdict = 'proved'">Proved</xsl:when>
      <xsl:when test="$refuted = 1">Refuted: one obligation does not hold</xsl:when>
      <xsl:when test="$refuted > 1">Refuted: <xsl:value-of select="$refuted"/> obligations do not hold</xsl:when>
      <xsl:otherwise>Refuted</xsl:otherwise>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
