<?xml version="1.0" encoding="UTF-8"?>
<!-- A review: the two builds' verdicts side by side, what changed, and then each build's own check. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:set="http://exslt.org/sets"
                exclude-result-prefixes="set">
  <xsl:template match="review">
    <xsl:apply-templates select="series"/>
    <div class="pair">
      <xsl:for-each select="build">
        <div>
          <h2>
            <xsl:value-of select="concat(@side, ' ')"/>
            <xsl:apply-templates select="image/@verdict"/>
          </h2>
          <dl class="identity">
            <xsl:apply-templates select="image/@file | image/@version | image/@sha256 | image/@profile" mode="fact"/>
          </dl>
        </div>
      </xsl:for-each>
    </div>
    <nav/>
    <xsl:for-each select="build[@side = 'new']/image"><xsl:call-template name="your-caveats"/></xsl:for-each>
    <h3>Verdicts</h3>
    <xsl:call-template name="review-grid"/>
    <xsl:apply-templates select="reason"/>
    <xsl:if test="change[@effect = 'worse' or counterexample]"><h3>Verdicts that changed</h3></xsl:if>
    <xsl:apply-templates select="change[@effect = 'worse']"/>
    <xsl:apply-templates select="change[counterexample][@effect != 'worse']"/>
    <xsl:call-template name="review-differences"/>
    <xsl:apply-templates select="admitted | entry-admitted[@change != 'same']"/>
    <xsl:call-template name="names">
      <xsl:with-param name="title">Other entries whose fast exits admit the same frames</xsl:with-param>
      <xsl:with-param name="names" select="entry-admitted[@change = 'same']/@entry"/>
    </xsl:call-template>
    <xsl:call-template name="review-costs"/>
    <xsl:if test="shared[counterexample]">
      <h3>Faults in both builds</h3>
      <xsl:apply-templates select="shared[counterexample]"/>
    </xsl:if>
    <h3>Each build in full, with its assumptions</h3>
    <xsl:for-each select="build">
      <details>
        <summary>The check of the <xsl:value-of select="@side"/> build</summary>
        <xsl:apply-templates select="image"/>
      </details>
    </xsl:for-each>
  </xsl:template>

  <!-- Each cell holds the old build's marks, and under them the new one's. -->
  <xsl:template name="review-grid">
    <xsl:variable name="builds" select="build"/>
    <xsl:variable name="ids" select="set:distinct(build/image/exit/obligation/@id)"/>
    <xsl:if test="$ids">
      <div class="wide">
        <table class="grid">
          <tr>
            <th>exit (old above new)</th>
            <xsl:apply-templates select="$ids" mode="column"/>
          </tr>
          <xsl:for-each select="exit-pair[*/@returns = 'user']">
            <xsl:variable name="old" select="$builds[@side = 'old']/image/exit[@address = current()/old/@address]"/>
            <xsl:variable name="new" select="$builds[@side = 'new']/image/exit[@address = current()/new/@address]"/>
            <tr>
              <td>
                <xsl:apply-templates select="($old | $new)[last()]" mode="label"/>
                <xsl:if test="@change != 'kept'"><div class="faint"><xsl:value-of select="@change"/></div></xsl:if>
              </td>
              <xsl:for-each select="$ids">
                <xsl:call-template name="review-cell">
                  <xsl:with-param name="old" select="$old/obligation[@id = current()]"/>
                  <xsl:with-param name="new" select="$new/obligation[@id = current()]"/>
                </xsl:call-template>
              </xsl:for-each>
            </tr>
          </xsl:for-each>
        </table>
      </div>
      <xsl:call-template name="legend"/>
    </xsl:if>
    <xsl:call-template name="entry-tallies"/>
  </xsl:template>

  <xsl:template name="review-cell">
    <xsl:param name="old"/>
    <xsl:param name="new"/>
    <td>
      <xsl:if test="concat($old[1]/@verdict, $old[2]/@verdict) != concat($new[1]/@verdict, $new[2]/@verdict)">
        <xsl:attribute name="class">changed</xsl:attribute>
      </xsl:if>
      <xsl:apply-templates select="$old" mode="cell"/>
      <xsl:if test="not($old)"><span class="mark absent">&#xa0;</span></xsl:if>
      <hr/>
      <xsl:apply-templates select="$new" mode="cell">
        <xsl:with-param name="in-review" select="true()"/>
      </xsl:apply-templates>
      <xsl:if test="not($new)"><span class="mark absent">&#xa0;</span></xsl:if>
    </td>
  </xsl:template>

  <!-- An effect in the colour of the verdict that it gives the review. -->
  <xsl:template match="@effect">
    <xsl:choose>
      <xsl:when test=". = 'worse'"><span class="verdict refuted">worse</span></xsl:when>
      <xsl:when test=". = 'unknown'"><span class="verdict unknown">unknown</span></xsl:when>
      <xsl:when test=". = 'better'"><span class="verdict proved">better</span></xsl:when>
      <xsl:otherwise><span class="verdict not-applicable">no worse</span></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="change | shared | old | new" mode="label">
    <b><xsl:value-of select="@instruction"/></b>
    <xsl:text> </xsl:text>
    <code><xsl:apply-templates select="." mode="place"/></code>
  </xsl:template>

  <xsl:template match="change[@entry] | shared[@entry]" mode="label">
    <b>entry</b>
    <xsl:text> </xsl:text>
    <code><xsl:value-of select="@entry"/><xsl:apply-templates select="@from" mode="name"/></code>
    <xsl:if test="from[2]"> and <xsl:value-of select="count(from) - 1"/> more</xsl:if>
  </xsl:template>

  <xsl:template match="change | shared">
    <article class="{@new}">
      <xsl:if test="@effect = 'worse'"><xsl:attribute name="class">refuted</xsl:attribute></xsl:if>
      <xsl:apply-templates select="@anchor"/>
      <h4>
        <xsl:apply-templates select="@effect"/>
        <xsl:value-of select="concat(' ', @obligation, ': ', @old, ' &#x2192; ', @new, ' ')"/>
        <span class="where">at <xsl:apply-templates select="." mode="label"/></span>
        <xsl:apply-templates select="." mode="source"/>
      </h4>
      <xsl:apply-templates select="." mode="claim"/>
      <xsl:apply-templates select="." mode="entries"/>
      <xsl:for-each select="../build[@side = 'new']/image/waiver[@id = current()/@waiver]">
        <p><span class="faint">waived by </span><a href="#{@anchor}"><xsl:value-of select="@id"/></a></p>
      </xsl:for-each>
      <xsl:apply-templates select="reason | counterexample"/>
    </article>
  </xsl:template>

  <!-- The label of an entry's own obligation has named the first already. -->
  <xsl:template match="change | shared" mode="entries">
    <xsl:if test="from[2] or (from and not(@entry))">
      <div>
        <xsl:if test="not(from[5])"><span class="faint">for </span></xsl:if>
        <xsl:call-template name="some-names">
          <xsl:with-param name="title">Entries affected</xsl:with-param>
          <xsl:with-param name="names" select="from"/>
        </xsl:call-template>
      </div>
    </xsl:if>
  </xsl:template>

  <xsl:template name="review-differences">
    <xsl:variable name="rows" select="change[@effect != 'worse'][not(counterexample)] | shared[not(counterexample)] |
        loss | hardening[@effect = 'worse' or @effect = 'unknown'] |
        caveat-change | unchecked-gate | new-sites | entry-pair[@change != 'kept' or reason] |
        exit-pair[@change != 'kept' or @effect != 'none' or reason or old/@instruction != new/@instruction]"/>
    <xsl:if test="$rows">
      <h3>Differences and doubts</h3>
      <table class="differences">
        <tr><th/><th/><th>old</th><th>new</th></tr>
        <xsl:for-each select="$rows">
          <xsl:sort select="@effect = 'worse' or @effect = 'unknown'" order="descending"/>
          <tr>
            <xsl:apply-templates select="@anchor"/>
            <td><xsl:apply-templates select="@effect"/></td>
            <xsl:apply-templates select="." mode="difference"/>
          </tr>
        </xsl:for-each>
      </table>
    </xsl:if>
  </xsl:template>

  <xsl:template match="change | shared" mode="difference">
    <td>
      <xsl:value-of select="@obligation"/> at <xsl:apply-templates select="." mode="label"/>
      <xsl:apply-templates select="." mode="source"/>
      <xsl:apply-templates select="." mode="entries"/>
    </td>
    <td><xsl:value-of select="@old"/></td>
    <td><xsl:value-of select="@new"/><xsl:apply-templates select="reason"/></td>
  </xsl:template>

  <xsl:template match="entry-pair" mode="difference">
    <td>entry<xsl:apply-templates select="@from" mode="name"/></td>
    <td><code><xsl:value-of select="@old"/></code></td>
    <td><code><xsl:value-of select="@new"/></code><xsl:apply-templates select="reason"/></td>
  </xsl:template>

  <xsl:template match="exit-pair" mode="difference">
    <td>exit</td>
    <td><xsl:apply-templates select="old"/></td>
    <td><xsl:apply-templates select="new"/><xsl:apply-templates select="reason"/></td>
  </xsl:template>

  <xsl:template match="exit-pair/old | exit-pair/new">
    <xsl:apply-templates select="." mode="label"/>
    <xsl:value-of select="concat(', ', @verdict)"/>
    <xsl:variable name="routes" select="../../build[@side = name(current())]/image/exit[@address = current()/@address]/route"/>
    <xsl:if test="$routes">
      <div>
        <xsl:if test="not($routes[5])"><span class="faint">for </span></xsl:if>
        <xsl:call-template name="some-names">
          <xsl:with-param name="title">Entries that reach it</xsl:with-param>
          <xsl:with-param name="names" select="set:distinct($routes/@entry)"/>
        </xsl:call-template>
      </div>
    </xsl:if>
  </xsl:template>

  <xsl:template match="caveat-change" mode="difference">
    <td><xsl:value-of select="name(*)"/></td>
    <xsl:if test="@change = 'added'"><td><xsl:value-of select="@old"/></td></xsl:if>
    <td>
      <code><xsl:value-of select="*/@id"/></code>
      <xsl:value-of select="concat(' (', */@source, '): ')"/>
      <xsl:apply-templates select="*[1]" mode="statement"/>
    </td>
    <xsl:if test="@change != 'added'"><td><xsl:value-of select="@new"/></td></xsl:if>
  </xsl:template>

  <xsl:template match="unchecked-gate" mode="difference">
    <td>gate</td>
    <td>
      <code><xsl:apply-templates select="." mode="name"/></code>
      <xsl:if test="@vectors">, vector <xsl:value-of select="@vectors"/></xsl:if>
    </td>
    <td>no longer checked<xsl:apply-templates select="reason"/></td>
  </xsl:template>

  <xsl:template match="new-sites" mode="difference">
    <td>assumption</td>
    <td/>
    <td>
      <code><xsl:value-of select="@assumption"/></code> is assumed of more sites
      <xsl:call-template name="names">
        <xsl:with-param name="title">They are among these</xsl:with-param>
        <xsl:with-param name="names" select="site/@location"/>
      </xsl:call-template>
    </td>
  </xsl:template>

  <xsl:template match="admitted | entry-admitted">
    <h3>
      <xsl:text>Frames that leave </xsl:text>
      <xsl:if test="not(@entry)">the 64-bit SYSCALL</xsl:if>
      <xsl:if test="@entry"><code><xsl:value-of select="@entry"/></code></xsl:if>
      <xsl:value-of select="concat(' by a fast exit: ', @change)"/>
    </h3>
    <xsl:apply-templates select="reason"/>
    <xsl:if test="frame">
      <div class="pair">
        <xsl:call-template name="admitted-only"><xsl:with-param name="side">old</xsl:with-param></xsl:call-template>
        <xsl:call-template name="admitted-only"><xsl:with-param name="side">new</xsl:with-param></xsl:call-template>
      </div>
    </xsl:if>
  </xsl:template>

  <xsl:template name="admitted-only">
    <xsl:param name="side"/>
    <div>
      <p>
        <span class="faint">Only the <xsl:value-of select="$side"/> build admits: </span>
        <xsl:if test="not(frame[@only = $side])">nothing</xsl:if>
        <xsl:value-of select="frame[@only = $side]/summary"/>
        <xsl:for-each select="frame[@only = $side]/feature">, <xsl:value-of select="@name"/> on</xsl:for-each>
      </p>
      <xsl:for-each select="test[@only = $side]">
        <table class="listing">
          <tr><td><b><xsl:value-of select="."/></b></td></tr>
          <tr>
            <td>
              <xsl:value-of select="concat(@location, ' ', @instruction)"/>
              <xsl:apply-templates select="." mode="source"/>
            </td>
          </tr>
        </table>
      </xsl:for-each>
      <xsl:for-each select="frame[@only = $side]">
        <details>
          <summary>The whole frame</summary>
          <div class="words"><xsl:apply-templates select="value"/></div>
        </details>
      </xsl:for-each>
    </div>
  </xsl:template>
</xsl:stylesheet>
