<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.aerie</groupId>
    <artifactId>aerie</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>redis-testkit</artifactId>
  <description>Servers, clients, clocks and disks for the tests of Aerie's modules</description>

  <properties>
    <!-- It uses internal packages, and is not published. -->
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <!-- No module that uses the kit may be listed here: Maven rejects cycles in the test scope too. -->
  <dependencies>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-module-host</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-admin</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-nio</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-epoll</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-select</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-uring</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>
</project>
