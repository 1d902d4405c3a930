<!-- Basho's client logs each failed connection with a stack trace, and the tests kill nodes on purpose. -->
<configuration>
  <root level="OFF"/>
</configuration>
