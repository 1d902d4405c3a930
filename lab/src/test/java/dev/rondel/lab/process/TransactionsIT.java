package dev.rondel.lab.process;

import static dev.rondel.lab.process.TestBucket.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.commands.kv.DeleteValue;
import com.basho.riak.client.api.commands.kv.FetchValue;
import com.basho.riak.client.api.commands.kv.StoreValue;
import com.basho.riak.client.core.query.Location;
import dev.rondel.pb.Connection;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.SetOp;
import dev.rondel.pb.TxnKey;
import dev.rondel.pb.TxnOp;
import dev.rondel.pb.TxnOutcomeResp;
import dev.rondel.pb.TxnReadReq;
import dev.rondel.pb.TxnScanReq;
import dev.rondel.pb.TxnStatusReq;
import dev.rondel.pb.TxnWriteReq;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Transactions on real nodes, as users reach them. */
@ExtendWith(SharedCluster.class)
class TransactionsIT {
    private final TestBucket bucket = new TestBucket();

    @BeforeAll
    static void createTypes(Cluster cluster) throws IOException {
        Map<String, String> types =
                Map.of("strong", "\"consistent\":true", "txnsets", "\"transactional\":true,\"datatype\":\"set\"");
        for (Map.Entry<String, String> type : types.entrySet()) {
            cluster.node(1).ask("bucket-type", "create", type.getKey(), "{\"props\":{" + type.getValue() + "}}");
            cluster.node(1).ask("bucket-type", "activate", type.getKey());
            for (NodeProcess node : cluster.nodes()) {
                Patience.await("every node knows " + type.getKey())
                        .until(() -> node.ask("bucket-type", "list").getText().contains(type.getKey() + " (active)"));
            }
        }
    }

    @Test
    void theExamplesRun(Cluster cluster) throws IOException {
        assertThat(example("films/Films.java", cluster))
                .containsSubsequence(
                        "As entered",
                        "as Elsa Lund",
                        "Corrected",
                        "as Ilsa Lund",
                        "Ilsa Lund in",
                        "412",
                        "as Ilsa Lund",
                        "The past",
                        "as Elsa Lund")
                .doesNotContain("Ilse");
        assertThat(example("bank/Bank.java", cluster)).contains("all found 1000");
    }

    private static String example(String source, Cluster cluster) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return Child.run(
                new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        Checkout.resolve("examples/" + source).toString(),
                        cluster.node(2).httpEndpoint()),
                cluster.directory());
    }

    /** riak_kv issue 1849. */
    @Test
    void ofFiftyCreatorsThroughDifferentNodesOneWins(Cluster cluster) throws IOException {
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        List<CompletableFuture<HttpResponse<String>>> sent = new ArrayList<>();
        for (int n = 0; n < 50; n++) {
            URI key = URI.create("http://%s/types/txn/buckets/%s/keys/k"
                    .formatted(cluster.node(1 + n % 3).httpEndpoint(), bucket.name()));
            HttpRequest.Builder create = HttpRequest.newBuilder(key)
                    .headers("If-None-Match", "*", "Content-Type", "text/plain")
                    .PUT(HttpRequest.BodyPublishers.ofString(Integer.toString(n)));
            sent.add(http.sendAsync(create.build(), HttpResponse.BodyHandlers.ofString()));
        }
        List<Integer> statuses =
                sent.stream().map(reply -> reply.join().statusCode()).toList();

        assertThat(statuses).containsOnly(204, 412).containsOnlyOnce(204);
        assertThat(TestBucket.values(cluster.node(3), bucket.getRequest("k").setType(bytes("txn"))))
                .containsExactly(Integer.toString(statuses.indexOf(204)));
    }

    @Test
    void bashosClientUsesAConsistentType(Cluster cluster) throws ExecutionException, InterruptedException {
        RiakClient client = JavaClient.connect(cluster);
        try {
            Location key = JavaClient.newKey("strong");
            FetchValue fetch = new FetchValue.Builder(key).build();
            Function<String, StoreValue.Builder> store =
                    value -> new StoreValue.Builder(JavaClient.text(value)).withLocation(key);
            StoreValue create = store.apply("first")
                    .withOption(StoreValue.Option.IF_NONE_MATCH, true)
                    .build();

            client.execute(create);
            assertThatThrownBy(() -> client.execute(create)).hasMessageContaining("match_found");
            var seen = client.execute(fetch).getVectorClock();
            client.execute(store.apply("second").withVectorClock(seen).build());

            StoreValue.Builder stale = store.apply("lost").withVectorClock(seen);
            assertThatThrownBy(() -> client.execute(stale.build())).hasMessageContaining("failed");
            assertThatThrownBy(() -> client.execute(stale.withOption(StoreValue.Option.IF_NOT_MODIFIED, true)
                            .build()))
                    .hasMessageContaining("modified");
            assertThat(JavaClient.values(client.execute(fetch).getValues())).containsExactly("second");

            client.execute(new DeleteValue.Builder(key).build());
            assertThat(client.execute(fetch).isNotFound()).isTrue();
        } finally {
            client.shutdown().get();
        }
    }

    @Test
    void aDatasetKeepsWhatPbWroteAndIsExported(Cluster cluster) throws IOException {
        String name = "d" + bucket.name();
        Path file = cluster.directory().resolve(name + ".jsonl");
        TxnOp.Builder add = op(TxnOp.Action.CREATE, "txnsets", "set")
                .setDtOp(DtOp.newBuilder().setSetOp(SetOp.newBuilder().addAdds(bytes("x"))));
        TxnWriteReq.Builder write = TxnWriteReq.newBuilder().addOps(add);
        for (int n = 0; n < 100; n++)
            write.addOps(op(TxnOp.Action.CREATE, "txn", "k" + n)
                    .setContent(RpbContent.newBuilder().setValue(bytes("line\n" + n))));
        try (Connection connection = cluster.node(1).connect()) {
            TxnOutcomeResp written = connection.write(write.build());
            assertThat(written.getOutcome()).isEqualTo(TxnOutcomeResp.Outcome.COMMITTED);
            assertThat(connection.status(
                            TxnStatusReq.newBuilder().setId(written.getId()).build()))
                    .isEqualTo(written);
            assertThat(connection.write(write.build()).getCause()).isEqualTo(TxnOutcomeResp.Cause.COLLISION);

            assertThat(cluster.node(1)
                            .ask("dataset", "create", name, "txn/" + bucket.name() + ",txnsets/" + bucket.name())
                            .getText())
                    .startsWith("created");
            connection.write(TxnWriteReq.newBuilder()
                    .setCondition(written.getTime())
                    .addOps(op(TxnOp.Action.DELETE, "txnsets", "set"))
                    .build());

            TxnReadReq.Builder read = TxnReadReq.newBuilder().addKeys(add.getKey());
            assertThat(connection.read(read.build()).getRows(0).hasDtValue()).isFalse();
            assertThat(connection
                            .read(read.setDataset(name).build())
                            .getRows(0)
                            .getDtValue()
                            .getSetValueList())
                    .containsExactly(bytes("x"));
            TxnScanReq.Builder scan = TxnScanReq.newBuilder()
                    .setType(bytes("txn"))
                    .setBucket(bytes(bucket.name()))
                    .setStart(bytes("k99"));
            assertThat(connection.scan(scan.build()).getRows(0).getContent().getValue())
                    .isEqualTo(bytes("line\n99"));
        }

        assertThat(cluster.node(1).admin("dataset", "export", name, file.toString()))
                .contains("16 of 16 slices", "wrote 101 rows");
        Map<String, String> exported = new HashMap<>();
        for (String line : Files.readAllLines(file)) {
            JsonNode row = new ObjectMapper().readTree(line);
            exported.put(row.path("key").asString(), row.path("value").toString());
        }
        assertThat(exported).hasSize(101).containsEntry("set", "[\"x\"]").containsEntry("k7", "\"line\\n7\"");
        assertThat(cluster.node(1).ask("dataset", "delete", name).getOk()).isTrue();
        assertThat(cluster.node(1).ask("dataset", "list").getText()).doesNotContain(name);
    }

    private TxnOp.Builder op(TxnOp.Action action, String type, String key) {
        return TxnOp.newBuilder()
                .setAction(action)
                .setKey(TxnKey.newBuilder()
                        .setType(bytes(type))
                        .setBucket(bytes(bucket.name()))
                        .setKey(bytes(key)));
    }

    @Test
    void theTransferWorkloadKeepsItsTotalOnHotAccounts(Cluster cluster) throws IOException {
        String arguments =
                "bench transfer --operations 100 --keys 10 --in-flight 8 --warm-up 0 --nodes " + cluster.pbEndpoints();

        assertThat(Child.run(Checkout.rondel(arguments.split(" ", -1)), cluster.directory()))
                .contains("fewest commits of a client", "passed: 10 of 10");
    }
}
