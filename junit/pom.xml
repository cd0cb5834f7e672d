<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sandwall</groupId>
    <artifactId>sandwall-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>sandwall-junit</artifactId>
  <description>Firewall labs, assertions and suites in JUnit tests.</description>

  <dependencies>
    <dependency>
      <groupId>dev.sandwall</groupId>
      <artifactId>sandwall-firewall</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>compile</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- A link brings in examples/java to be formatted and linted. It runs in its own project. -->
          <includes>
            <include>dev/sandwall/**/*Test.java</include>
          </includes>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
