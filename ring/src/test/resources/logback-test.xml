<!-- The tests provoke warnings and errors on purpose. Pass -Dlog=INFO to see them. -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{ss.SSS} %level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <root level="${log:-OFF}">
    <appender-ref ref="console"/>
  </root>
</configuration>
