<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.baton</groupId>
    <artifactId>baton</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>engine-lib</artifactId>
  <description>Runs a model with llama.cpp</description>

  <properties>
    <test.jvm>${test.jvm.llama}</test.jvm>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.baton</groupId>
      <artifactId>hub-lib</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.baton</groupId>
      <artifactId>test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- A process loads one llama.cpp, so each other build needs a run of its own. -->
          <execution>
            <id>llama-v0.9.0</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <jvm>${java.home}/bin/java</jvm>
              <groups>both-builds</groups>
              <reportNameSuffix>v090</reportNameSuffix>
              <systemPropertyVariables>
                <baton.test.llama>test-llama-v0.9.0</baton.test.llama>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>llama-b9222</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <jvm>${java.home}/bin/java</jvm>
              <groups>both-builds</groups>
              <reportNameSuffix>b9222</reportNameSuffix>
              <systemPropertyVariables>
                <baton.test.llama>test-llama-b9222</baton.test.llama>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
