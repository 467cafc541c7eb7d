<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.holdfast</groupId>
    <artifactId>holdfast-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>holdfast-rar</artifactId>
  <packaging>rar</packaging>
  <name>Holdfast resource adapter</name>
  <description>holdfast.rar and its installer.</description>

  <properties>
    <!--
      In WildFly an adapter sees a JDBC driver only if it names the module. Absent ones are harmless.
      org.apache.derby stays out, so that the store never runs on another Derby than the bundled one.
    -->
    <modules.postgresql>org.postgresql optional services, org.postgresql.jdbc optional services</modules.postgresql>
    <modules.mysql>com.mysql optional services, com.mysql.jdbc optional services</modules.mysql>
    <modules.mariadb>org.mariadb optional services, org.mariadb.jdbc optional services</modules.mariadb>
    <modules.oracle>com.oracle optional services, com.oracle.ojdbc optional services, com.oracle.database.jdbc optional services</modules.oracle>
    <modules.sqlserver>com.microsoft optional services, com.microsoft.sqlserver optional services</modules.sqlserver>
    <modules.db2>com.ibm optional services, com.ibm.db2 optional services</modules.db2>
    <modules.informix>com.informix optional services</modules.informix>
    <modules.sybase>com.sybase optional services</modules.sybase>
    <modules.embedded>com.h2database.h2 optional services, org.hsqldb optional services, org.xerial.sqlite optional services</modules.embedded>
    <modules.other>io.holdfast.drivers optional services</modules.other>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>holdfast-messaging</artifactId>
      <exclusions>
        <exclusion>
          <groupId>jakarta.jms</groupId>
          <artifactId>jakarta.jms-api</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.derby</groupId>
      <artifactId>derby</artifactId>
      <!-- Bundled below, as holdfast-derby.jar. -->
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.derby</groupId>
      <artifactId>derbyclient</artifactId>
      <!-- Bundled below, as holdfast-derbyclient.jar. -->
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.jms</groupId>
      <artifactId>jakarta.jms-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.resource</groupId>
      <artifactId>jakarta.resource-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.transaction</groupId>
      <artifactId>jakarta.transaction-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>holdfast-wildfly</artifactId>
      <version>${project.version}</version>
      <!-- It goes beside the installer, not into the archive. -->
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.enterprise</groupId>
      <artifactId>jakarta.enterprise.cdi-api</artifactId>
      <version>4.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-api</artifactId>
      <version>1.48.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>holdfast-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>holdfast</finalName>
    <plugins>
      <plugin>
        <!-- Derby's manifests name 28 absent jars, and WildFly warns of each at every boot. So it is packed anew. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>extension</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>holdfast-wildfly</includeArtifactIds>
              <stripVersion>true</stripVersion>
              <overWriteReleases>true</overWriteReleases>
              <outputDirectory>${project.build.directory}</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>derby</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <configuration>
              <includeGroupIds>org.apache.derby</includeGroupIds>
              <includeArtifactIds>derby,derbyshared</includeArtifactIds>
              <excludes>META-INF/MANIFEST.MF,module-info.class</excludes>
              <outputDirectory>${project.build.directory}/derby-${derby.version}</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <!-- Apart, since both drivers have a META-INF/services/java.sql.Driver. -->
            <id>derbyclient</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <configuration>
              <includeGroupIds>org.apache.derby</includeGroupIds>
              <includeArtifactIds>derbyclient</includeArtifactIds>
              <excludes>META-INF/MANIFEST.MF,module-info.class</excludes>
              <outputDirectory>${project.build.directory}/derbyclient-${derby.version}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>adapter-classes</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
          <execution>
            <id>derby</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>derby</classifier>
              <classesDirectory>${project.build.directory}/derby-${derby.version}</classesDirectory>
              <outputDirectory>${project.build.directory}/${project.build.finalName}</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>derbyclient</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>derbyclient</classifier>
              <classesDirectory>${project.build.directory}/derbyclient-${derby.version}</classesDirectory>
              <outputDirectory>${project.build.directory}/${project.build.finalName}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-rar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <!-- One line, since a line break would be copied into the manifest. -->
              <Dependencies>${modules.postgresql}, ${modules.mysql}, ${modules.mariadb}, ${modules.oracle}, ${modules.sqlserver}, ${modules.db2}, ${modules.informix}, ${modules.sybase}, ${modules.embedded}, ${modules.other}</Dependencies>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>installer</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <resources>
                <resource>
                  <directory>src/main/installer</directory>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
