<?xml version="1.0" encoding="UTF-8"?>
<!-- The model against the emulators. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="emulation" mode="title">The model against the emulators</xsl:template>

  <xsl:template match="emulation">
    <h2><xsl:apply-templates select="." mode="title"/></h2>
    <dl class="identity"><xsl:apply-templates select="@policy | @seed" mode="fact"/></dl>
    <xsl:if test="@verdict = 'not-applicable'"><p>The report has no counterexample or witness.</p></xsl:if>
    <xsl:if test="agreement"><nav/></xsl:if>
    <xsl:call-template name="agreements">
      <xsl:with-param name="title">The return instructions</xsl:with-param>
      <xsl:with-param name="rows" select="agreement"/>
    </xsl:call-template>
    <xsl:if test="confirmation">
      <xsl:call-template name="table">
        <xsl:with-param name="rows" select="confirmation"/>
        <xsl:with-param name="columns">emulator confirmed cannot-show contradicted</xsl:with-param>
      </xsl:call-template>
      <p class="faint">A state that an emulator cannot show is not confirmed by it.</p>
    </xsl:if>
    <xsl:apply-templates select="agreement" mode="deviations"/>
    <xsl:call-template name="confirmations">
      <xsl:with-param name="title">The policy's clauses</xsl:with-param>
      <xsl:with-param name="test">SYSRET and IRETQ end differently on it, for a frame that only this clause refuses</xsl:with-param>
      <xsl:with-param name="rows" select="boundary"/>
    </xsl:call-template>
    <xsl:call-template name="confirmations">
      <xsl:with-param name="title">The model's rules</xsl:with-param>
      <xsl:with-param name="rows" select="rule"/>
    </xsl:call-template>
    <xsl:call-template name="agreements">
      <xsl:with-param name="title">The ways into ring 0</xsl:with-param>
      <xsl:with-param name="rows" select="entry-agreement"/>
    </xsl:call-template>
    <xsl:apply-templates select="entry-agreement" mode="deviations">
      <xsl:with-param name="when"> on entry</xsl:with-param>
    </xsl:apply-templates>
    <xsl:call-template name="confirmations">
      <xsl:with-param name="title">The model's rules of entry</xsl:with-param>
      <xsl:with-param name="rows" select="entry-rule"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template name="agreements">
    <xsl:param name="title"/>
    <xsl:param name="rows"/>
    <xsl:if test="$rows">
      <h3><xsl:value-of select="$title"/></h3>
      <div class="wide">
        <table>
          <tr><th>emulator</th><th>cases</th><th>as the model says</th><th>cannot show</th><th>contradicted</th></tr>
          <xsl:for-each select="$rows">
            <tr>
              <td><xsl:value-of select="@emulator"/></td>
              <td><xsl:value-of select="@cases"/></td>
              <td><xsl:value-of select="@agreed"/></td>
              <td><xsl:value-of select="@known"/></td>
              <td><xsl:value-of select="@contradicted"/></td>
            </tr>
          </xsl:for-each>
        </table>
      </div>
      <p class="faint">An emulator cannot show a case in which it is known to deviate. Those cases confirm nothing.</p>
      <xsl:apply-templates select="$rows/contradiction"/>
    </xsl:if>
  </xsl:template>

  <!-- Each emulator has a column, so that what one has shown is not read as the other's. -->
  <xsl:template name="confirmations">
    <xsl:param name="title"/>
    <xsl:param name="test">it would contradict a model that lacked the rule</xsl:param>
    <xsl:param name="rows"/>
    <xsl:variable name="emulators" select="agreement/@emulator"/>
    <xsl:if test="$rows">
      <h3><xsl:value-of select="$title"/></h3>
      <p class="faint">An emulator confirms one if <xsl:value-of select="$test"/>.</p>
      <table class="confirmations">
        <tr>
          <th/>
          <xsl:if test="$rows/@reached"><th>cases</th></xsl:if>
          <xsl:for-each select="$emulators"><th><xsl:value-of select="."/></th></xsl:for-each>
        </tr>
        <xsl:for-each select="$rows">
          <xsl:variable name="by" select="concat(' ', @confirmed-by, ' ')"/>
          <tr>
            <td><code><xsl:value-of select="@name | @clause"/></code></td>
            <xsl:for-each select="@reached"><td><xsl:value-of select="."/></td></xsl:for-each>
            <xsl:for-each select="$emulators">
              <xsl:choose>
                <xsl:when test="contains($by, concat(' ', ., ' '))"><td><b class="confirmed">confirms</b></td></xsl:when>
                <xsl:otherwise><td class="faint">did not show it</td></xsl:otherwise>
              </xsl:choose>
            </xsl:for-each>
          </tr>
        </xsl:for-each>
      </table>
    </xsl:if>
  </xsl:template>

  <xsl:template match="agreement | entry-agreement" mode="deviations">
    <xsl:param name="when"/>
    <xsl:call-template name="table">
      <xsl:with-param name="title" select="concat('Where ', @emulator, ' is known to deviate', $when)"/>
      <xsl:with-param name="rows" select="deviation"/>
      <xsl:with-param name="columns">name occurred absent text</xsl:with-param>
    </xsl:call-template>
  </xsl:template>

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
