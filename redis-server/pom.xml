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

  <artifactId>redis-server</artifactId>
  <description>The Aerie server</description>

  <properties>
    <!-- Tests tagged "peers" compare with real servers, and run in the profile of that name. -->
    <excludedGroups>peers</excludedGroups>
    <!-- With "release", javac warns about sun.misc.Signal and cannot be told not to. -->
    <maven.compiler.release/>
    <maven.compiler.source>25</maven.compiler.source>
    <maven.compiler.target>25</maven.compiler.target>
    <slf4j.version>2.0.20</slf4j.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-commands</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-persistence</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.aerie</groupId>
      <artifactId>redis-scripting</artifactId>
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
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.lettuce</groupId>
      <artifactId>lettuce-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- Through javax.tools, the option below would not reach javac's file manager. -->
          <forceLegacyJavacApi>true</forceLegacyJavacApi>
          <compilerArgs combine.children="append">
            <arg>-XDignore.symbol.file</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Surefire opens only the packages of the tests that it runs, not those of their bases. -->
          <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1 ${test.jvmOptions}
            --add-opens=dev.aerie.redis.server/dev.aerie.redis.server.kit=ALL-UNNAMED
            --add-opens=dev.aerie.redis.server/dev.aerie.redis.server.differential=ALL-UNNAMED</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>peers</id>
      <properties>
        <excludedGroups/>
      </properties>
    </profile>
    <!-- Gathers the module path of bin/aerie-server, which names the folder. -->
    <profile>
      <id>launcher</id>
      <activation>
        <property>
          <name>launcher.lib</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>copy-dependencies</goal>
                </goals>
                <configuration>
                  <includeScope>runtime</includeScope>
                  <outputDirectory>${launcher.lib}</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <configuration>
              <outputDirectory>${launcher.lib}</outputDirectory>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
