package dev.rondel.lab.process;

import static dev.rondel.lab.process.TestBucket.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.rondel.pb.Connection;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtQueryResp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.SetOp;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Partial reads and at_least on real nodes, with the same answers from a colocated type and a hashed one. */
@ExtendWith(SharedCluster.class)
class LargeValuesIT {
    private final TestBucket bucket = new TestBucket();
    private final HttpClient http = HttpClient.newHttpClient();

    @BeforeAll
    static void createHashedTypes(Cluster cluster) throws IOException {
        for (String type : List.of("set", "map")) {
            String name = "hashed-" + type + "s";
            String props = "{\"props\":{\"datatype\":\"%s\",\"placement\":\"hashed\"}}".formatted(type);
            cluster.node(1).ask("bucket-type", "create", name, props);
            cluster.node(1).ask("bucket-type", "activate", name);
        }
        for (NodeProcess node : cluster.nodes()) {
            Patience.await("every node knows the hashed types")
                    .until(() -> node.ask("bucket-type", "list").toString().contains("hashed-maps (active)"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sets", "hashed-sets"})
    void theTimelineExampleRuns(String type, Cluster cluster) throws IOException {
        ProcessBuilder example = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                Checkout.resolve("examples/timeline/Timeline.java").toString(),
                "12000",
                cluster.node(1).httpEndpoint(),
                type);

        assertThat(Child.run(example, cluster.directory()))
                .contains("holds 12000 entries")
                .contains("page 1\n  2025-01-01T03:19:59Z post-11999\n")
                .contains("page 3\n  2025-01-01T03:19:49Z post-11989\n")
                .contains("trimmed to 10800 entries, of which the oldest is 2025-01-01T00:20:00Z post-1200");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sets", "hashed-sets"})
    void aSetIsReadInPartsOverPb(String type, Cluster cluster) throws IOException {
        List<ByteString> members =
                IntStream.range(1000, 1500).mapToObj(n -> bytes("m" + n)).toList();
        try (Connection writer = cluster.node(1).connect();
                Connection reader = cluster.node(2).connect()) {
            ByteString written = writer.update(update(type, SetOp.newBuilder().addAllAdds(members))
                            .setW(1)
                            .setDw(1)
                            .build())
                    .getContext();
            assertThat(reader.query(query(type, written).setCount(true).build()).getCount())
                    .isEqualTo(500);

            DtQueryReq.Builder page =
                    query(type, written).setStart(bytes("m1100")).setMaxResults(50);
            ByteString continuation = reader.query(page.build()).getContinuation();
            assertThat(reader.query(page.setContinuation(continuation).build())
                            .getValue()
                            .getSetValueList())
                    .isEqualTo(members.subList(150, 200));

            DtQueryResp one =
                    reader.query(query(type, written).addMembers(bytes("m1007")).build());
            assertThat(one.getValue().getSetValueList()).containsExactly(bytes("m1007"));
            ByteString removed = writer.update(update(type, SetOp.newBuilder().addRemoves(bytes("m1007")))
                            .setContext(one.getContext())
                            .build())
                    .getContext();
            assertThat(reader.fetch(bucket.fetchRequest(type)
                                    .setR(1)
                                    .setAtLeast(removed)
                                    .build())
                            .getValue()
                            .getSetValueList())
                    .doesNotContain(bytes("m1007"));
            assertThat(writer.update(update(type, SetOp.newBuilder().addAdds(bytes("new")))
                                    .setReturnBody(true)
                                    .build())
                            .getSetValueList())
                    .hasSize(500)
                    .contains(bytes("new"));
        }
    }

    private DtUpdateReq.Builder update(String type, SetOp.Builder change) {
        return bucket.updateRequest(type, DtOp.newBuilder().setSetOp(change)).setReturnContext(true);
    }

    private DtQueryReq.Builder query(String type, ByteString atLeast) {
        return DtQueryReq.newBuilder()
                .setType(bytes(type))
                .setBucket(bytes(bucket.name()))
                .setKey(bytes("key"))
                .setR(1)
                .setAtLeast(atLeast);
    }

    @ParameterizedTest
    @ValueSource(strings = {"maps", "hashed-maps"})
    void aMapIsReadInPartsAndDeletedOverHttp(String type, Cluster cluster) throws IOException, InterruptedException {
        String base = "http://%s/types/%s/buckets/%s".formatted(cluster.node(3).httpEndpoint(), type, bucket.name());
        String url = base + "/datatypes/key";
        String update =
                "{\"update\":{\"name_register\":\"n\",\"visits_counter\":3,\"tags_set\":{\"add_all\":[\"a\",\"b\"]}}}";
        send(request(url).header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(update)));

        assertThat(json(url + "?count=true").path("count").asInt()).isEqualTo(3);
        assertThat(json(url + "?field=visits_counter&field=absent_flag").path("value"))
                .hasToString("{\"visits_counter\":3}");
        assertThat(json(url + "?path=tags_set&reverse=true&max_results=1").path("value"))
                .hasToString("[\"b\"]");
        assertThat(send(request(base + "/keys/key").DELETE()).statusCode()).isEqualTo(204);
        assertThat(send(request(url)).statusCode()).isEqualTo(404);
    }

    private static HttpRequest.Builder request(String url) {
        return HttpRequest.newBuilder(URI.create(url)).version(HttpClient.Version.HTTP_1_1);
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private JsonNode json(String url) throws IOException, InterruptedException {
        return new ObjectMapper().readTree(send(request(url)).body());
    }
}
