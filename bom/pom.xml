<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries an application would then get too. -->
  <groupId>io.holdfast</groupId>
  <artifactId>holdfast-bom</artifactId>
  <version>2.0.0</version>
  <packaging>pom</packaging>

  <name>Holdfast bill of materials</name>
  <description>The versions of Holdfast's libraries.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>holdfast-store-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>holdfast-store-dialects</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>holdfast-store-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>holdfast-store-journal</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>holdfast-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>holdfast-admin</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>holdfast-messaging</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>holdfast-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <!-- So that "mvn spotless:apply" finds the plugin here too. -->
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
