<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.holdfast</groupId>
    <artifactId>holdfast-ear-sample</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>holdfast-ear-sample-ear</artifactId>
  <packaging>ear</packaging>
  <name>Holdfast sample: archive</name>

  <dependencies>
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>holdfast-ear-sample-ejb</artifactId>
      <version>${project.version}</version>
      <type>ejb</type>
    </dependency>
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>holdfast-ear-sample-web</artifactId>
      <version>${project.version}</version>
      <type>war</type>
    </dependency>
  </dependencies>

  <build>
    <finalName>orders</finalName>
    <resources>
      <resource>
        <directory>src/main/setup</directory>
        <targetPath>${project.build.directory}</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-ear-plugin</artifactId>
        <configuration>
          <version>10</version>
          <outputFileNameMapping>@{artifactId}@.@{extension}@</outputFileNameMapping>
          <modules>
            <ejbModule>
              <groupId>io.holdfast</groupId>
              <artifactId>holdfast-ear-sample-ejb</artifactId>
              <!-- With none, the plugin rewrites the jar, and dates its entries in the local time zone. -->
              <libDirectory>lib</libDirectory>
            </ejbModule>
            <webModule>
              <groupId>io.holdfast</groupId>
              <artifactId>holdfast-ear-sample-web</artifactId>
              <contextRoot>/orders</contextRoot>
            </webModule>
          </modules>
        </configuration>
        <executions>
          <execution>
            <!-- Later than usual, so that `mvn test` does not ask for archives it never built. -->
            <id>default-generate-application-xml</id>
            <phase>prepare-package</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>derby-for-the-setup-scripts</id>
            <phase>package</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/derby</outputDirectory>
              <stripVersion>true</stripVersion>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.derby</groupId>
                  <artifactId>derby</artifactId>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.derby</groupId>
                  <artifactId>derbyshared</artifactId>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.derby</groupId>
                  <artifactId>derbytools</artifactId>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.derby</groupId>
                  <artifactId>derbyclient</artifactId>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.derby</groupId>
                  <artifactId>derbynet</artifactId>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
