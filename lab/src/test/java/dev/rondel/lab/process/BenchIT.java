package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

@ExtendWith(SharedCluster.class)
class BenchIT {
    @Test
    void theCommandLoadsAClusterWithPipelinedRequestsAndChecksIt(Cluster cluster) throws IOException {
        String arguments = "bench mixed --operations 500 --keys 100 --warm-up 0 --connections 3 --json --nodes "
                + cluster.pbEndpoints();

        String output = Child.run(Checkout.rondel(arguments.split(" ", -1)), cluster.directory());

        assertThat(output).doesNotContain("DEBUG");

        JsonNode report = new ObjectMapper().readTree(output.substring(output.indexOf('{')));
        assertThat(report.path("operations").asInt()).as(output).isEqualTo(500);
        assertThat(report.at("/check/passed").asBoolean()).isTrue();
    }
}
