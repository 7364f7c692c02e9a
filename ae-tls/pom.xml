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

  <artifactId>ae-tls</artifactId>
  <description>TLS for the servers and clients of ae-net, with SNI, ALPN and host name verification</description>

  <properties>
    <!-- AES-GCM is slow without the intrinsics of the optimizing compiler. -->
    <test.jvmOptions>-XX:TieredStopAtLevel=4 --enable-native-access=ALL-UNNAMED</test.jvmOptions>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-net</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-nio</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-epoll</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-select</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>ae-uring</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- On the class path, one option grants native access to whichever backends the tests load. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <useModulePath>false</useModulePath>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
