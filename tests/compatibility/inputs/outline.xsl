<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="text"/>
  <xsl:key name="by-name" match="*" use="name()"/>
  <xsl:template match="/">
    <xsl:for-each select="//*[generate-id() = generate-id(key('by-name', name())[1])]">
      <xsl:sort select="name()"/>
      <xsl:number level="multiple" count="*" format="1.a "/>
      <xsl:value-of select="concat(name(), ' ', format-number(count(key('by-name', name())) div count(//*), '0.0%'))"/>
      <xsl:text>&#10;</xsl:text>
    </xsl:for-each>
  </xsl:template>
</xsl:stylesheet>
