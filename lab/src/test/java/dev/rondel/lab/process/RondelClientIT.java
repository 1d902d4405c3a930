package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.rondel.client.Bucket;
import dev.rondel.client.ConditionFailedException;
import dev.rondel.client.Content;
import dev.rondel.client.Context;
import dev.rondel.client.CounterRef;
import dev.rondel.client.Field;
import dev.rondel.client.GSetRef;
import dev.rondel.client.InvalidRequestException;
import dev.rondel.client.Key;
import dev.rondel.client.MapRef;
import dev.rondel.client.ObjectRef;
import dev.rondel.client.Range;
import dev.rondel.client.Ref;
import dev.rondel.client.Resolver;
import dev.rondel.client.RondelClient;
import dev.rondel.client.SetRef;
import dev.rondel.client.SiblingsException;
import dev.rondel.client.Transaction;
import dev.rondel.client.TransactionAbortedException;
import dev.rondel.client.UnknownOutcomeException;
import dev.rondel.pb.Connection;
import dev.rondel.pb.RpbGetBucketKeyPreflistReq;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Rondel's own Java client against real nodes. */
@ExtendWith(SharedCluster.class)
class RondelClientIT {
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);

    private final String name = UUID.randomUUID().toString();
    private Cluster cluster;
    private RondelClient client;

    @BeforeEach
    void connect(Cluster shared) {
        cluster = shared;
        client = RondelClient.builder()
                .contactPoints(cluster.node(1).pbEndpoint())
                .options(options -> options.timeout(Patience.LIMIT).retryFor(Patience.LIMIT))
                .connect();
    }

    @AfterEach
    void disconnect() {
        client.close();
    }

    @Test
    void theGuidesExamplesRun(@TempDir Path directory) throws Exception {
        List<String> examples = EXAMPLE.matcher(Files.readString(Checkout.resolve("docs/java-client.md")))
                .results()
                .map(block ->
                        block.group(1).replace("localhost:8087", cluster.node(1).pbEndpoint()))
                .toList();
        assertThat(examples).isNotEmpty();
        Path source = Files.writeString(directory.resolve("Guide.java"), """
                import com.google.protobuf.ByteString;
                import dev.rondel.client.*;
                import dev.rondel.pb.Quorums;
                import java.time.Duration;
                import java.util.*;
                import java.util.concurrent.*;
                import java.util.function.Consumer;
                import java.util.stream.*;
                public class Guide { public static List<Consumer<RondelClient>> ALL = List.of(%s); }
                """.formatted(
                examples.stream().map(code -> "client -> {\n" + code + "}").collect(Collectors.joining(","))));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
            loader.setDefaultAssertionStatus(true);
            @SuppressWarnings("unchecked")
            var compiled = (List<Consumer<RondelClient>>)
                    loader.loadClass("Guide").getField("ALL").get(null);
            for (int i = 0; i < compiled.size(); i++) {
                compiled.get(i).accept(client);
                if (examples.get(i).contains("\"activate\"")) awaitEverywhere("files");
            }
        }
    }

    @Test
    void aKeyGoesToTheFirstNodeOfItsPreferenceList() throws IOException {
        Map<Integer, String> names = new HashMap<>();
        for (NodeProcess node : cluster.nodes()) names.put(node.pb().getPort(), node.name());
        Patience.await("discovery").until(() -> client.nodes().size() == 3);
        Random random = new Random(1);
        try (Connection server = cluster.node(2).connect()) {
            for (int i = 0; i < 200; i++) {
                Key key = client.type(i % 2 == 0 ? "default" : "plain")
                        .bucket(randomName(random))
                        .object(randomName(random))
                        .key();
                var request = RpbGetBucketKeyPreflistReq.newBuilder()
                        .setType(key.type())
                        .setBucket(key.bucket())
                        .setKey(key.name());
                assertThat(names.get(client.nodeFor(key).getPort()))
                        .isEqualTo(server.preflist(request.build())
                                .getPreflist(0)
                                .getNode()
                                .toStringUtf8());
            }
        }
    }

    @Test
    void whenANodeDiesOnlyWhatIsIdempotentIsResent() throws IOException {
        NodeProcess doomed = cluster.node(3);
        CounterRef counter = heldBy(doomed, client.bucket("counters", name)::counter);
        GSetRef<String> set = heldBy(doomed, client.bucket("gsets", name)::gset);
        counter.increment(1);

        doomed.pause();
        CompletableFuture<Context> increment = counter.incrementAsync(10);
        CompletableFuture<Context> add = set.addAsync("a");
        CompletableFuture<Long> read = counter.getAsync();
        Patience.await("the others to miss the node")
                .until(() -> !cluster.node(1).ask("ringready").getText().contains("TRUE"));
        doomed.kill();

        assertThatThrownBy(increment::join)
                .hasCauseInstanceOf(UnknownOutcomeException.class)
                .hasMessageContaining("not idempotent");
        assertThat(read.join()).isEqualTo(1);
        assertThat(set.after(add.join()).get()).containsExactly("a");
        assertThat(counter.after(counter.increment(100)).get()).isEqualTo(101);

        cluster.heal();
        Patience.await("the client to return to the node")
                .until(() ->
                        client.nodeFor(counter.key()).getPort() == doomed.pb().getPort());
        assertThat(counter.get()).isEqualTo(101);
    }

    @Test
    void contendedTransactionsAndUpdatesLoseNothing() {
        Bucket bucket = client.bucket("txn", name);
        ObjectRef left = bucket.object("left");
        ObjectRef right = bucket.object("right");
        List<CompletableFuture<?>> all = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            all.add(client.transactAsync(tx -> addOne(tx, left).thenCombine(addOne(tx, right), (a, b) -> null)));
            all.add(left.updateAsync(Resolver.REFUSE, RondelClientIT::plusOne));
        }
        all.forEach(CompletableFuture::join);
        List<String> values = client.transact(tx -> tx.read(List.of(left, right)).stream()
                .map(row -> row.content().orElseThrow().text())
                .toList());
        assertThat(values).containsExactly("20", "10");
        assertThatThrownBy(() -> client.transact(tx -> {
                    tx.create(left, Content.text("again"));
                    return null;
                }))
                .isInstanceOf(TransactionAbortedException.class)
                .hasMessageContaining("left already has a value");
    }

    @Test
    void aTransactionRunsAgainIfAKeyThatItOnlyReadHasChanged() {
        ObjectRef source = client.bucket("txn", name).object("source");
        ObjectRef copy = client.bucket("txn", name).object("copy");
        source.put(Content.text("old"));
        client.transact(tx -> {
            Content seen = tx.get(source).orElseThrow();
            if (seen.text().equals("old")) source.put(Content.text("new"));
            tx.put(copy, seen);
            return null;
        });
        assertThat(copy.get().value().orElseThrow().text()).isEqualTo("new");
    }

    @Test
    void aTransactionReadsAndUpdatesPartsOfAMap() throws IOException {
        client.admin("bucket-type", "create", "txnmaps", "{\"props\":{\"transactional\":true,\"datatype\":\"map\"}}");
        client.admin("bucket-type", "activate", "txnmaps");
        awaitEverywhere("txnmaps");
        MapRef map = client.bucket("txnmaps", name).map("k");
        client.transact(tx -> {
            assertThat(tx.get(map).fields()).isEmpty();
            tx.update(map, edit -> edit.remove(Field.flag("absent")).add("tags", "a", "b"));
            return null;
        });
        client.transact(tx -> {
            tx.update(map.set("tags"), List.of("c"), tx.get(map.set("tags")));
            return null;
        });
        assertThat(map.get().set("tags")).containsExactly("c");
    }

    @Test
    void absentKeysAndPartsReadAsEmptyAndMayBeRemovedFrom() {
        SetRef<String> set = client.bucket("sets", name).set("k");
        MapRef map = client.bucket("maps", name).map("k");
        assertThat(set.fetch().isFound()).isFalse();
        assertThat(set.size()).isZero();
        assertThat(set.contains("a")).isFalse();
        assertThat(set.ascending(Range.ALL)).isEmpty();
        assertThat(map.map("inner").set("tags").get()).isEmpty();
        set.remove("a");
        map.update(edit -> edit.remove(Field.flag("f")));
        map.map("inner").set("tags").remove("a");
        map.map("inner").set("tags").add("a");
        map.map("inner").set("tags").delete();
        assertThat(map.get().fields()).containsExactly(Field.map("inner"));
        assertThat(map.map("inner").size()).isZero();
    }

    @Test
    void pagesAreFollowedToTheEnd() {
        SetRef<String> set =
                client.bucket("sets", name).with(o -> o.pageSize(3)).set("k");
        set.addAll(List.of("abcdefghij".split("")));
        List<String> visited = new ArrayList<>();
        set.descending(Range.between("b", "h")).forEachAsync(visited::add).join();
        assertThat(String.join("", visited)).isEqualTo("hgfedcb");
        assertThat(String.join("", set.ascending(Range.from("e")))).isEqualTo("efghij");
        assertThat(String.join("", set.descending(Range.upTo("d")))).isEqualTo("dcba");
    }

    @Test
    void refusalsHaveTypes() {
        ObjectRef object = client.bucket("plain", name).object("k");
        object.putIfUnchanged(Content.text("a"), object.get().context());
        Context first = object.get().context();
        object.put(Content.text("b"), Context.NONE);
        assertThatThrownBy(() -> object.get().value()).isInstanceOf(SiblingsException.class);
        assertThatThrownBy(() -> object.putIfAbsent(Content.text("c"))).isInstanceOf(ConditionFailedException.class);
        assertThatThrownBy(() -> object.putIfUnchanged(Content.text("c"), first))
                .isInstanceOf(ConditionFailedException.class);
        assertThatThrownBy(() -> client.bucket("missing", name).object("k").get())
                .isInstanceOf(InvalidRequestException.class);
        assertThatThrownBy(() -> client.bucket("sets", name).counter("k").get())
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("is a set, not a counter");
    }

    private <R extends Ref> R heldBy(NodeProcess node, Function<String, R> named) {
        Patience.await("discovery").until(() -> client.nodes().size() == 3);
        return IntStream.range(0, 1000)
                .mapToObj(i -> named.apply("k" + i))
                .filter(ref -> client.nodeFor(ref.key()).getPort() == node.pb().getPort())
                .findFirst()
                .orElseThrow();
    }

    private void awaitEverywhere(String type) {
        for (NodeProcess node : cluster.nodes())
            Patience.await(type).until(() -> node.admin("bucket-type", "list").contains(type + " (active)"));
    }

    private static CompletableFuture<Void> addOne(Transaction tx, ObjectRef ref) {
        return tx.getAsync(ref).thenAccept(old -> tx.put(ref, plusOne(old)));
    }

    private static Content plusOne(Optional<Content> old) {
        return Content.text(
                Integer.toString(Integer.parseInt(old.map(Content::text).orElse("0")) + 1));
    }

    /** Long enough, at times, for a length of two bytes. */
    private static ByteString randomName(Random random) {
        byte[] name = new byte[1 + random.nextInt(300)];
        random.nextBytes(name);
        return ByteString.copyFrom(name);
    }
}
