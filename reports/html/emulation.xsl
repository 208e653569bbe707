<?xml version="1.0" encoding="UTF-8"?>
<!-- The model against the emulators. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="emulation" mode="title">The model against the emulators</xsl:template>

  <xsl:template match="emulation">
    <h2><xsl:apply-templates select="." mode="title"/></h2>
    <dl class="identity"><xsl:apply-templates select="@policy | @seed" mode="fact"/></dl>
    <xsl:if test="@verdict = 'not-applicable'"><p>The report has no counterexample or witness.</p></xsl:if>
    <xsl:call-template name="table">
      <xsl:with-param name="title">The return instructions</xsl:with-param>
      <xsl:with-param name="rows" select="agreement"/>
      <xsl:with-param name="columns">emulator cases agreed known contradicted</xsl:with-param>
    </xsl:call-template>
    <xsl:call-template name="table">
      <xsl:with-param name="rows" select="confirmation"/>
      <xsl:with-param name="columns">emulator confirmed cannot-show contradicted</xsl:with-param>
    </xsl:call-template>
    <xsl:apply-templates select="agreement/contradiction"/>
    <xsl:apply-templates select="agreement" mode="deviations"/>
    <xsl:call-template name="table">
      <xsl:with-param name="title">The policy's clauses</xsl:with-param>
      <xsl:with-param name="rows" select="boundary"/>
      <xsl:with-param name="columns">clause confirmed-by</xsl:with-param>
    </xsl:call-template>
    <xsl:call-template name="table">
      <xsl:with-param name="title">The model's rules</xsl:with-param>
      <xsl:with-param name="rows" select="rule"/>
      <xsl:with-param name="columns">name reached confirmed-by</xsl:with-param>
    </xsl:call-template>
    <xsl:call-template name="table">
      <xsl:with-param name="title">The ways into ring 0</xsl:with-param>
      <xsl:with-param name="rows" select="entry-agreement"/>
      <xsl:with-param name="columns">emulator cases agreed known contradicted</xsl:with-param>
    </xsl:call-template>
    <xsl:apply-templates select="entry-agreement/contradiction"/>
    <xsl:apply-templates select="entry-agreement" mode="deviations">
      <xsl:with-param name="when"> on entry</xsl:with-param>
    </xsl:apply-templates>
    <xsl:call-template name="table">
      <xsl:with-param name="title">The model's rules of entry</xsl:with-param>
      <xsl:with-param name="rows" select="entry-rule"/>
      <xsl:with-param name="columns">name reached confirmed-by</xsl:with-param>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="agreement | entry-agreement" mode="deviations">
    <xsl:param name="when"/>
    <xsl:call-template name="table">
      <xsl:with-param name="title" select="concat('Where ', @emulator, ' is known to deviate', $when)"/>
      <xsl:with-param name="rows" select="deviation"/>
      <xsl:with-param name="columns">name occurred absent text</xsl:with-param>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="@confirmed-by[. = '']"><span class="faint">no emulator</span></xsl:template>

  <xsl:template match="contradiction">
    <article class="refuted">
      <h4>
        <xsl:value-of select="concat(../@emulator, ' contradicts the model in ')"/>
        <xsl:if test="parent::entry-agreement">entry </xsl:if>
        <xsl:value-of select="concat('case ', @case)"/>
      </h4>
      <dl>
        <dt>machine</dt>
        <dd><xsl:apply-templates select="." mode="machine"/></dd>
        <dt>state</dt>
        <dd><code><xsl:value-of select="."/></code></dd>
        <xsl:apply-templates select="@predicted | @observed" mode="fact"/>
      </dl>
    </article>
  </xsl:template>
</xsl:stylesheet>
