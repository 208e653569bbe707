<?xml version="1.0" encoding="UTF-8"?>
<!-- The entries' own obligations. A kernel has a hundred entries, so those that fare alike are told together. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:exsl="http://exslt.org/common" xmlns:set="http://exslt.org/sets"
                exclude-result-prefixes="exsl set">
  <xsl:key name="findings" match="entry/obligation[@finding]" use="@link"/>

  <xsl:template match="entry | from | unchecked-gate" mode="name">
    <xsl:value-of select="@name"/>
    <xsl:apply-templates select="@from" mode="name"/>
  </xsl:template>

  <xsl:template match="used-by | needed-by" mode="name">
    <xsl:value-of select="@entry"/>
    <xsl:apply-templates select="@from" mode="name"/>
  </xsl:template>

  <xsl:template match="@from" mode="name">
    <xsl:if test=". = 'kernel'"> from kernel mode</xsl:if>
  </xsl:template>

  <xsl:template name="entry-grid">
    <xsl:variable name="entries" select="entry[obligation]"/>
    <xsl:variable name="ids" select="set:distinct(entry/obligation/@id)"/>
    <xsl:variable name="tree">
      <xsl:for-each select="$entries">
        <row of="{generate-id()}">
          <xsl:value-of select="@from = 'kernel'"/>
          <xsl:for-each select="obligation"><xsl:value-of select="concat(@id, @verdict, @link)"/></xsl:for-each>
        </row>
      </xsl:for-each>
    </xsl:variable>
    <xsl:variable name="rows" select="exsl:node-set($tree)/row"/>
    <xsl:if test="$entries">
      <div class="wide">
        <table class="grid entries">
          <tr>
            <th>entries</th>
            <xsl:apply-templates select="$ids" mode="column"/>
          </tr>
          <xsl:for-each select="set:distinct($rows)">
            <xsl:variable name="members" select="$rows[. = current()]/@of"/>
            <xsl:call-template name="entry-row">
              <xsl:with-param name="alike" select="$entries[generate-id() = $members]"/>
              <xsl:with-param name="ids" select="$ids"/>
            </xsl:call-template>
          </xsl:for-each>
        </table>
      </div>
    </xsl:if>
  </xsl:template>

  <xsl:template name="entry-row">
    <xsl:param name="alike"/>
    <xsl:param name="ids"/>
    <xsl:variable name="mode">
      <xsl:choose>
        <xsl:when test="$alike/@from = 'kernel'">from kernel mode</xsl:when>
        <xsl:otherwise>from user mode</xsl:otherwise>
      </xsl:choose>
    </xsl:variable>
    <tr>
      <td>
        <xsl:call-template name="some-names">
          <xsl:with-param name="title" select="concat('Entries ', $mode)"/>
          <xsl:with-param name="names" select="$alike/@name"/>
        </xsl:call-template>
        <xsl:if test="count($alike) &lt;= 4"><span class="faint"><xsl:value-of select="concat(' ', $mode)"/></span></xsl:if>
        <xsl:for-each select="$alike[1]/obligation[@verdict = 'waived']">
          <p class="excuse"><xsl:value-of select="concat(@id, ' is waived (', @waiver, ')')"/></p>
        </xsl:for-each>
      </td>
      <xsl:for-each select="$ids">
        <td><xsl:apply-templates select="$alike[1]/obligation[@id = current()]" mode="cell"/></td>
      </xsl:for-each>
    </tr>
  </xsl:template>

  <!-- A finding is told once, at the first entry that has it. -->
  <xsl:template match="entry/obligation">
    <xsl:variable name="alike" select="key('findings', @link)"/>
    <xsl:if test="generate-id() = generate-id($alike)">
      <xsl:variable name="examples" select="$alike/counterexample"/>
      <xsl:variable name="shown" select="($examples[1]/.. | self::*[not($examples)])"/>
      <article class="{@verdict}" id="{@link}">
        <h4>
          <xsl:apply-templates select="@verdict"/>
          <xsl:value-of select="concat(' ', @id, ' ')"/>
          <span class="where">
            <xsl:text>of </xsl:text>
            <code><xsl:apply-templates select="$shown/.." mode="name"/></code>
            <xsl:if test="count($alike) > 1"> and <xsl:value-of select="count($alike) - 1"/> more</xsl:if>
          </span>
          <xsl:apply-templates select="$shown/counterexample/finding" mode="source"/>
        </h4>
        <xsl:apply-templates select="." mode="claim"/>
        <xsl:apply-templates select="$shown/counterexample | set:distinct($alike[not($examples)]/reason) |
                                     set:distinct($alike[not(*)]/../reason)"/>
        <xsl:call-template name="names">
          <xsl:with-param name="title">Entries affected</xsl:with-param>
          <xsl:with-param name="names" select="$alike[count($alike) > 1]/.."/>
        </xsl:call-template>
        <!-- A review's builds have a counterexample for every entry. -->
        <xsl:for-each select="$examples[position() > 1][replay or not(ancestor::build)]">
          <details>
            <summary>The counterexample for <xsl:apply-templates select="../.." mode="name"/></summary>
            <xsl:apply-templates select="."/>
          </details>
        </xsl:for-each>
      </article>
    </xsl:if>
  </xsl:template>

  <!-- For a review: how many entries of each build have each verdict. -->
  <xsl:template name="entry-tallies">
    <xsl:variable name="builds" select="build"/>
    <xsl:if test="build/image/entry/obligation">
      <table class="tallies">
        <tr><th>entries</th><th>old</th><th>new</th></tr>
        <xsl:for-each select="set:distinct(build/image/entry/obligation/@id)">
          <xsl:variable name="id" select="."/>
          <tr>
            <td><a href="#means-{.}"><xsl:value-of select="."/></a></td>
            <xsl:for-each select="$builds">
              <xsl:variable name="verdicts" select="image/entry/obligation[@id = $id]/@verdict"/>
              <td>
                <xsl:for-each select="set:distinct($verdicts)">
                  <xsl:sort select="."/>
                  <span class="unbroken">
                    <xsl:apply-templates select=".." mode="cell">
                      <xsl:with-param name="in-review" select="true()"/>
                    </xsl:apply-templates>
                    <xsl:value-of select="concat(' ', count($verdicts[. = current()]), ' ', translate(., '-', ' '))"/>
                  </span>
                  <xsl:text> </xsl:text>
                </xsl:for-each>
              </td>
            </xsl:for-each>
          </tr>
        </xsl:for-each>
      </table>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
