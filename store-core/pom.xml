<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.holdfast</groupId>
    <artifactId>holdfast-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>holdfast-store-core</artifactId>
  <name>Holdfast store core</name>
  <description>The Store contract, the lease, group commit and settings.</description>

  <properties>
    <mutation.skip>false</mutation.skip>
    <targetClasses>*.lease.*,*.write.*</targetClasses>
    <targetTests>*.lease.*,*.write.*</targetTests>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
