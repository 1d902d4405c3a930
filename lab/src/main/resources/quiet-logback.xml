<!-- For the clients that lab drives: gRPC's would log every frame, and Basho's every node that a test kills. -->
<configuration>
  <root level="OFF"/>
</configuration>
