<?xml version="1.0" encoding="UTF-8"?>
<!-- A report as one web page. Text from the report goes only into text nodes, never into an attribute. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="style.xsl"/>
  <xsl:import href="common.xsl"/>
  <xsl:import href="table.xsl"/>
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
    <html lang="en">
      <head>
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
        <meta name="viewport" content="width=device-width, initial-scale=1"/>
        <title><xsl:value-of select="concat('exitproof ', @command, ': ', @verdict)"/></title>
        <style><xsl:call-template name="style"/></style>
      </head>
      <body>
        <header class="{@verdict}">
          <p>exitproof <xsl:value-of select="@command"/></p>
          <h1><xsl:apply-templates select="." mode="headline"/></h1>
        </header>
        <main>
          <xsl:if test="count(*[@verdict][not(self::emulation)]) > 1">
            <section>
              <table><xsl:apply-templates select="*[@verdict]" mode="contents"/></table>
            </section>
          </xsl:if>
          <xsl:for-each select="*[not(self::meaning)]">
            <section id="part-{count(preceding-sibling::*)}"><xsl:apply-templates select="."/></section>
          </xsl:for-each>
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

  <xsl:template match="exitproof" mode="headline">
    <xsl:variable name="refuted" select="count(.//obligation[@verdict = 'refuted'])"/>
    <xsl:choose>
      <xsl:when test="@verdict = 'unknown'">Unknown: not everything could be decided</xsl:when>
      <xsl:when test="review and @verdict = 'proved'">Nothing got worse</xsl:when>
      <xsl:when test="review">Something got worse</xsl:when>
      <xsl:when test="@command = 'replay' and @verdict = 'proved'">No emulator contradicts the model</xsl:when>
      <xsl:when test="@command = 'replay'">An emulator contradicts the model</xsl:when>
      <xsl:when test="@verdict = 'proved' and .//waiver">Proved, with the assumptions and waivers below</xsl:when>
      <xsl:when test="@verdict = 'proved' and .//assumption">Proved, with the assumptions below</xsl:when>
      <xsl:when test="@verdict = 'proved'">Proved</xsl:when>
      <xsl:when test="$refuted = 1">Refuted: one obligation does not hold</xsl:when>
      <xsl:when test="$refuted > 1">Refuted: <xsl:value-of select="$refuted"/> obligations do not hold</xsl:when>
      <xsl:otherwise>Refuted</xsl:otherwise>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
