package dev.rondel.lab.process;

import static dev.rondel.lab.process.JavaClient.newBucket;
import static dev.rondel.lab.process.JavaClient.newKey;
import static dev.rondel.lab.process.JavaClient.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.commands.kv.DeleteValue;
import com.basho.riak.client.api.commands.kv.FetchValue;
import com.basho.riak.client.api.commands.kv.StoreValue;
import com.basho.riak.client.core.query.Location;
import com.basho.riak.client.core.query.Namespace;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Immutable and write-once types, and reaping, as clients see them. */
@ExtendWith(SharedCluster.class)
class ObjectLifeIT {
    private static final String SHA_256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    private static final Pattern REAPED = Pattern.compile("tombstones_reaped\\W+[1-9]");

    private static Cluster cluster;
    private static RiakClient client;

    @BeforeAll
    static void createTypes(Cluster shared) throws IOException {
        cluster = shared;
        for (String property : List.of("immutable", "write_once")) {
            cluster.node(1).ask("bucket-type", "create", property, "{\"props\":{\"%s\":true}}".formatted(property));
            cluster.node(1).ask("bucket-type", "activate", property);
        }
        for (NodeProcess node : cluster.nodes()) {
            Patience.await("every node knows the types")
                    .until(() -> node.ask("bucket-type", "list").toString().contains("write_once (active)"));
        }
        client = JavaClient.connect(cluster);
    }

    @AfterAll
    static void disconnect() throws Exception {
        client.shutdown().get();
    }

    @Test
    void aBlobIsNamedByItsContent() throws Exception {
        Namespace bucket = newBucket("immutable");
        Location key = new Location(bucket, SHA_256_OF_ABC);

        for (int i = 0; i < 3; i++) {
            StoreValue put =
                    new StoreValue.Builder(text("abc")).withNamespace(bucket).build();
            assertThat(client.execute(put).getGeneratedKey()).isEqualTo(key.getKey());
        }

        assertThatThrownBy(() -> put(key, "abd")).hasMessageContaining("must be the SHA-256");
        assertThat(valuesAt(key)).containsExactly("abc");
    }

    @Test
    void soIsOnePostedOverHttp() throws Exception {
        String keys = "/types/immutable/buckets/http/keys";

        assertThat(post(keys, "abc").headers().firstValue("Location")).hasValue(keys + "/" + SHA_256_OF_ABC);
        assertThat(post(keys + "/" + SHA_256_OF_ABC, "abd").statusCode()).isEqualTo(400);
    }

    @Test
    void aWriteOnceTypeTakesPuts() throws Exception {
        Location key = newKey("write_once");

        put(key, "once");

        assertThat(valuesAt(key)).containsExactly("once");
    }

    @Test
    void aDeletedKeyIsReaped() throws Exception {
        Location key = newKey("plain");
        put(key, "doomed");
        FetchValue fetch = new FetchValue.Builder(key)
                .withOption(FetchValue.Option.DELETED_VCLOCK, true)
                .build();

        client.execute(new DeleteValue.Builder(key).build());

        Patience.await("the tombstone goes").until(() -> client.execute(fetch).isNotFound());
        Patience.await("that is counted")
                .until(
                        () -> cluster.node(1).admin("status"),
                        status -> REAPED.matcher(status).find());
    }

    private static void put(Location key, String value) throws Exception {
        client.execute(new StoreValue.Builder(text(value)).withLocation(key).build());
    }

    private static List<String> valuesAt(Location key) throws Exception {
        return JavaClient.values(
                client.execute(new FetchValue.Builder(key).build()).getValues());
    }

    private static HttpResponse<String> post(String path, String body) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create("http://" + cluster.node(2).httpEndpoint() + path))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Content-Type", "text/plain")
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }
}
