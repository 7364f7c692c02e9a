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

  <artifactId>ae-epoll</artifactId>
  <description>The ae backend on epoll</description>

  <properties>
    <!-- A downcall allocates until the optimizing compiler has seen it. -->
    <test.jvmOptions>-XX:TieredStopAtLevel=4 --enable-native-access=dev.aerie.ae.posix</test.jvmOptions>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-posix</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
