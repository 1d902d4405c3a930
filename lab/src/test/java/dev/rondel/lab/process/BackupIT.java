package dev.rondel.lab.process;

import static dev.rondel.lab.process.TestBucket.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.pb.Connection;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbGetBucketReq;
import dev.rondel.pb.RpbPair;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.RpbSetBucketReq;
import dev.rondel.pb.SetOp;
import dev.rondel.pb.TxnKey;
import dev.rondel.pb.TxnOp;
import dev.rondel.pb.TxnOutcomeResp;
import dev.rondel.pb.TxnReadReq;
import dev.rondel.pb.TxnWriteReq;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The commands of the operations guide's chapters on backup, restore and repair. */
class BackupIT {
    private static final int OBJECTS = 100;

    private final TestBucket bucket = new TestBucket();
    /** Round i puts the object w{i}, and commits a{i} and b{i} together. */
    private final AtomicInteger rounds = new AtomicInteger();

    private volatile boolean isWriting = true;

    @Test
    void aClusterUnderWritesIsBackedUpAndRestoredIntoOneNode() throws IOException {
        List<Object> stored;
        int acknowledged;
        Path first = Checkout.scratch("backup-files").resolve("000001.backup");
        String directory = first.resolveSibling("").toString();
        try (Cluster cluster = Cluster.dev("backup", 3)) {
            NodeProcess node = cluster.node(1);
            fill(node);
            CompletableFuture<?> writer = CompletableFuture.runAsync(() -> write(cluster.node(2)));
            Patience.await("writes").until(() -> rounds.get() > 5);
            assertThat(node.ask("dataset", "create", "early", "txn/" + bucket.name())
                            .getText())
                    .contains("early");
            assertThat(node.admin("backup", directory)).contains("Backup 1 is complete");

            bucket.put(node, "k1", "later");
            cluster.node(3).kill();
            stored = contents(node);
            acknowledged = rounds.get();
            assertThat(node.admin("backup", directory)).contains("Warning: dev3", "Backup 2 is complete");
            isWriting = false;
            writer.join();
            assertThat(Files.size(first.resolveSibling("000002.backup"))).isLessThan(Files.size(first) / 2);
            assertThat(node.admin("backup", "verify", directory)).contains("Backup 2 is intact");

            byte[] sound = Files.readAllBytes(first);
            byte[] damaged = sound.clone();
            damaged[new String(sound, ISO_8859_1).indexOf("member-")] ^= 1;
            Files.write(first, damaged);
            assertThatThrownBy(() -> node.admin("backup", "verify", directory))
                    .hasMessageContaining("000001.backup is damaged");
            Files.write(first, sound);
        }
        try (Cluster cluster = Cluster.unformed("restore", 1)) {
            NodeProcess node = cluster.node(1);
            node.start();
            assertThat(node.admin("restore", directory)).contains("Backup 2 is restored");
            assertThat(contents(node)).isEqualTo(stored);
            try (Connection connection = node.connect()) {
                for (int round = 0; round < rounds.get(); round++) {
                    long halves = connection.read(pair(round).build()).getRowsList().stream()
                            .filter(row -> row.hasContent())
                            .count();
                    assertThat(halves).isIn(round < acknowledged ? List.of(2L) : List.of(0L, 2L));
                    if (round < acknowledged)
                        assertThat(bucket.values(node, "w" + round)).containsExactly("w");
                }
            }
            assertThat(node.admin("repair")).contains("0 damaged", "Repair is complete");
            assertThat(node.ask("compact").getText()).isEqualTo("Compaction is complete");
            assertThat(node.ask("status").getText()).contains("storage_damage : 0", "scrubs_total : 1");
        }
    }

    private void fill(NodeProcess node) throws IOException {
        node.ask("bucket-type", "create", "big", "{\"props\":{\"datatype\":\"set\",\"placement\":\"hashed\"}}");
        node.ask("bucket-type", "activate", "big");
        try (Connection connection = node.connect()) {
            connection.setBucketProps(RpbSetBucketReq.newBuilder()
                    .setType(bytes("plain"))
                    .setBucket(bytes(bucket.name()))
                    .setProps(RpbBucketProps.newBuilder().setR(1).setNotfoundOk(false))
                    .build());
            for (int i = 0; i < OBJECTS + 1; i++) {
                RpbPutReq.Builder put = bucket.putRequest("k" + i % OBJECTS, bytes(("v" + i).repeat(3000)));
                put.getContentBuilder()
                        .setContentType(bytes("text/plain"))
                        .addUsermeta(
                                RpbPair.newBuilder().setKey(bytes("colour")).setValue(bytes("red")))
                        .addIndexes(RpbPair.newBuilder().setKey(bytes("n_int")).setValue(bytes("" + i)));
                connection.put(put.setW(3).build());
                commit(connection, -1 - i, ("t" + i).repeat(1000));
            }
            for (int batch = 0; batch < 10; batch++) {
                SetOp.Builder adds = SetOp.newBuilder();
                for (int i = 0; i < 1000; i++) adds.addAdds(bytes("member-%d-%050d".formatted(batch, i)));
                for (String type : batch == 0 ? List.of("sets", "big") : List.of("sets"))
                    connection.update(
                            bucket.updateRequest(type, DtOp.newBuilder().setSetOp(adds))
                                    .setW(3)
                                    .build());
            }
        }
        bucket.increment(node, 7);
    }

    private void write(NodeProcess node) {
        try (Connection connection = node.connect()) {
            while (isWriting) {
                connection.put(bucket.putRequest("w" + rounds.get(), bytes("w")).build());
                commit(connection, rounds.get(), "t");
                rounds.incrementAndGet();
                // Leaves the processors to the commands.
                LockSupport.parkNanos(50_000_000);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void commit(Connection connection, int round, String value) throws IOException {
        TxnWriteReq.Builder write = TxnWriteReq.newBuilder();
        for (TxnKey key : pair(round).getKeysList())
            write.addOps(TxnOp.newBuilder()
                    .setAction(TxnOp.Action.CREATE)
                    .setKey(key)
                    .setContent(RpbContent.newBuilder().setValue(bytes(value))));
        assertThat(connection.write(write.build()).getOutcome()).isEqualTo(TxnOutcomeResp.Outcome.COMMITTED);
    }

    private TxnReadReq.Builder pair(int round) {
        TxnReadReq.Builder read = TxnReadReq.newBuilder();
        for (String name : List.of("a", "b"))
            read.addKeys(TxnKey.newBuilder()
                    .setType(bytes("txn"))
                    .setBucket(bytes(bucket.name()))
                    .setKey(bytes(name + round)));
        return read;
    }

    /** Whole replies, with their vclocks, contexts and metadata. */
    private List<Object> contents(NodeProcess node) throws IOException {
        List<Object> contents = new ArrayList<>();
        try (Connection connection = node.connect()) {
            for (int i = 0; i < OBJECTS; i++) {
                contents.add(connection.get(bucket.getRequest("k" + i).setR(2).build()));
                contents.add(connection.read(pair(-1 - i).build()).getRowsList());
            }
            for (String type : List.of("sets", "counters"))
                contents.add(connection.fetch(bucket.fetchRequest(type).build()));
            contents.add(connection.fetch(bucket.fetchRequest("big").build()).getValue());
            contents.add(connection.bucketProps(RpbGetBucketReq.newBuilder()
                    .setType(bytes("plain"))
                    .setBucket(bytes(bucket.name()))
                    .build()));
            contents.add(connection.read(pair(0).setDataset("early").build()));
        }
        for (String command : List.of("bucket-type", "dataset"))
            contents.add(node.ask(command, "list").getJson());
        return contents;
    }
}
