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

  <artifactId>aerie-modules</artifactId>
  <packaging>pom</packaging>
  <description>The bundled command modules</description>

  <modules>
    <module>json</module>
    <module>probabilistic</module>
    <module>timeseries</module>
    <module>hnsw</module>
    <module>vector-sets</module>
    <module>search</module>
  </modules>

  <properties>
    <!-- The tests assemble a server from the test class path. -->
    <surefire.useModulePath>false</surefire.useModulePath>
  </properties>

  <!-- A module compiles against redis-api alone. The others are the server of its tests. -->
  <dependencies>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-commands</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-scripting</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-cluster</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
