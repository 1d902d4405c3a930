<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.rondel</groupId>
    <artifactId>rondel</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rondel-lab</artifactId>
  <description>The simulator, tests on real processes and benchmarks. Not shipped.</description>

  <dependencyManagement>
    <dependencies>
      <!-- Basho's and Cassandra's clients use Jackson 2, which shares its annotations with Jackson 3. -->
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.23.1</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.rondel</groupId>
      <artifactId>rondel-tools</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rondel</groupId>
      <artifactId>rondel-vnode</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rondel</groupId>
      <artifactId>rondel-txn</artifactId>
    </dependency>
    <!-- The simulated loop, network and journal. -->
    <dependency>
      <groupId>dev.rondel</groupId>
      <artifactId>rondel-ring</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <!-- To load etcd in the comparison. -->
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty-shaded</artifactId>
      <version>1.86.0</version>
    </dependency>
    <!-- And Cassandra. Only the driver: lab/compare fetches the server. -->
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>java-driver-core</artifactId>
      <version>4.19.4</version>
      <exclusions>
        <!-- Native calls, for a finer clock. Without them the driver uses the JDK's. -->
        <exclusion>
          <groupId>com.github.jnr</groupId>
          <artifactId>jnr-posix</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>site.ycsb</groupId>
      <artifactId>core</artifactId>
      <version>0.17.0</version>
    </dependency>
    <dependency>
      <groupId>com.basho.riak</groupId>
      <artifactId>riak-client</artifactId>
      <version>2.1.1</version>
      <exclusions>
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>netty-all</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- What Basho's client needs, in the version that matches the rest of the class path. -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <!-- Finds the cycles in histories of transactions. -->
    <dependency>
      <groupId>org.jgrapht</groupId>
      <artifactId>jgrapht-core</artifactId>
      <version>1.5.3</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <rondel.root>${project.basedir}/..</rondel.root>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <rondel.root>${project.basedir}/..</rondel.root>
            <junit.jupiter.execution.timeout.default>3m</junit.jupiter.execution.timeout.default>
            <logback.configurationFile>quiet-logback.xml</logback.configurationFile>
          </systemPropertyVariables>
          <environmentVariables>
            <!-- No node lives long enough to repay the optimising compiler. -->
            <RONDEL_JAVA_OPTS>-XX:TieredStopAtLevel=1</RONDEL_JAVA_OPTS>
          </environmentVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
