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

  <artifactId>tcp-proxy</artifactId>
  <description>A TCP proxy on ae</description>

  <dependencies>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-tls</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-uring</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-epoll</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-nio</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-select</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <properties>
    <argLine>--enable-native-access=dev.aerie.ae.posix</argLine>
  </properties>
</project>
