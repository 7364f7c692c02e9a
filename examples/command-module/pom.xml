<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.example</groupId>
    <artifactId>examples</artifactId>
    <version>1.0</version>
  </parent>

  <artifactId>command-module</artifactId>
  <description>A rate limiter, two value types and an index, as an Aerie module</description>

  <dependencies>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-junit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
