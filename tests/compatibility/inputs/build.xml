<project name="sample" default="check">
  <macrodef name="greet">
    <attribute name="who"/>
    <sequential><echo file="out/@{who}.txt" message="Hello, @{who}"/></sequential>
  </macrodef>
  <target name="write">
    <mkdir dir="out"/>
    <parallel><greet who="ant"/><greet who="bee"/></parallel>
    <replaceregexp file="out/bee.txt" match="H(.)llo" replace="\1cho"/>
  </target>
  <target name="compile" depends="write">
    <javac srcdir="." includes="Database.java" destdir="out" includeantruntime="false"/>
    <jar destfile="sample.jar" basedir="out"/>
    <unzip src="sample.jar" dest="unpacked"/>
    <delete file="sample.jar"/>
    <delete dir="unpacked/META-INF"/>
  </target>
  <target name="check" depends="compile">
    <checksum file="unpacked/Database.class" algorithm="SHA-256" property="sum"/>
    <exec executable="cat" outputproperty="text"><arg value="unpacked/bee.txt"/></exec>
    <xslt in="build.xml" out="outline.txt" style="outline.xsl"/>
    <echo message="${text} ${sum}"/>
  </target>
</project>
