<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.rondel</groupId>
    <artifactId>rondel</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rondel-vnode</artifactId>
  <description>Vnodes, quorum coordinators, repair and handoff.</description>

  <dependencies>
    <dependency>
      <groupId>dev.rondel</groupId>
      <artifactId>rondel-storage</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rondel</groupId>
      <artifactId>rondel-ring</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
      <version>1.9</version>
    </dependency>
  </dependencies>
</project>
