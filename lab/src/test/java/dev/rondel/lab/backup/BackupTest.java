package dev.rondel.lab.backup;

import static dev.rondel.lab.sim.SimCluster.key;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.lab.query.Asking;
import dev.rondel.lab.sim.Ops;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimClient;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.ring.NodeId;
import dev.rondel.server.backup.Backup;
import dev.rondel.server.backup.Remote;
import dev.rondel.server.backup.Repair;
import dev.rondel.server.backup.Restore;
import dev.rondel.server.backup.Steward;
import dev.rondel.txn.protocol.TransactionLayer;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.query.Search;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backup, restore and repair on simulated clusters, with real files. */
class BackupTest {
    private static final int OBJECTS = 60;
    private static final int MEMBERS = 3000;

    @TempDir
    Path directory;

    private final Rig source = new Rig(1, 4);
    private final SimClient client = source.sim.node(0).client();

    /** A cluster, reached through its first node. */
    private static final class Rig {
        final Map<NodeId, Steward> stewards = new HashMap<>();
        final SimCluster sim;
        final Remote remote = new Remote(this::exchange);
        IntConsumer beforeStep = step -> {};
        int steps;
        int largestRequest;
        SimNode asked;

        Rig(long seed, int size, String... settings) {
            sim = new SimCluster(seed, settings)
                    .onBoot(node -> stewards.put(
                            node.id(),
                            new Steward(
                                    node.data(),
                                    new TransactionLayer(node.data().site()))))
                    .form(size);
        }

        private Bytes exchange(Bytes request) throws IOException {
            beforeStep.accept(steps++);
            largestRequest = Math.max(largestRequest, request.length());
            Decoder in = new Decoder(request);
            asked = in.bool() ? sim.node(NodeId.decode(in)) : sim.node(0);
            sim.runFor(100);
            Pending<Bytes> answer = sim.node(0)
                    .client()
                    .request(reply ->
                            requireNonNull(stewards.get(sim.node(0).id())).serve(request, reply));
            if (answer.succeeds()) return answer.get();
            throw new Remote.Refusal(answer.failure().message());
        }
    }

    @BeforeEach
    void fill() {
        source.sim.createType("plain");
        source.sim.createType("sets", "datatype", "set");
        source.sim.createType("hashed", "datatype", "set", "placement", "hashed", "shards", 4);
        for (int i = 0; i < OBJECTS; i++)
            client.put(key("plain", "k" + i), "v".repeat(2000)).get();
        client.put(key("plain", "k0"), "sibling").get();
        for (int start = 0; start < MEMBERS; start += 500) {
            String[] members = IntStream.range(start, start + 500)
                    .mapToObj("%0200d"::formatted)
                    .toArray(String[]::new);
            client.update(key("sets", "k"), Kind.SET, Ops.add(members)).get();
        }
        client.update(key("hashed", "k"), Kind.SET, Ops.add("a", "b", "c", "d", "e"))
                .get();
        source.sim.runFor(5000);
    }

    private Backup.Report backUp() throws IOException {
        return Backup.take(source.remote, directory, line -> {});
    }

    private void restoreAndCompare(Rig target) throws IOException {
        Restore.run(target.remote, directory, null, line -> {});
        for (int i = 0; i < OBJECTS; i++) {
            Key key = key("plain", "k" + i);
            assertThat(target.sim.hasConverged(key)).isTrue();
            assertThat(target.sim.node(0).client().get(key).get())
                    .isEqualTo(client.get(key).get());
        }
        for (Key set : List.of(key("sets", "k"), key("hashed", "k"))) {
            assertThat(target.sim.node(0).client().fetch(set, Kind.SET).get().names())
                    .isNotEmpty()
                    .isEqualTo(client.fetch(set, Kind.SET).get().names());
        }
    }

    private static void flip(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 1;
        Files.write(file, bytes);
    }

    @Test
    void aBucketWhoseTypeHasFallenBelowItsPrecisionIsRestored() throws IOException {
        BucketId bucket = BucketId.of("hlls", "b");
        source.sim.createType("hlls", "datatype", "hll");
        source.sim.change((cluster, reply) -> cluster.setBucket(bucket, SimCluster.props("hll_precision", 12), reply));
        source.sim.updateType("hlls", "hll_precision", 10);
        backUp();

        Rig target = new Rig(2, 1);
        restoreAndCompare(target);
        assertThat(target.sim.node(0).cluster().state().props(bucket).hllPrecision())
                .isEqualTo(10);
    }

    @Test
    void siblingsThatAreTogetherLargerThanAnyRequestAreRestored() throws IOException {
        Key key = key("plain", "large");
        for (String letter : List.of("a", "b"))
            client.put(key, letter.repeat(700_000)).get();
        backUp();

        Rig target = new Rig(2, 3);
        restoreAndCompare(target);
        assertThat(target.sim.node(0).client().get(key).get())
                .isEqualTo(client.get(key).get());
        assertThat(target.largestRequest)
                .as("the least that a node may be set to take")
                .isLessThan(1 << 20);
    }

    @Test
    void hashedValuesAreWholeThoughNodesJoinDuringTheBackup() throws IOException {
        Key key = key("lone", "k");
        source.sim.createType("lone", "datatype", "set", "placement", "hashed", "n_val", 1);
        String[] members = IntStream.range(0, 200).mapToObj(String::valueOf).toArray(String[]::new);
        client.update(key, Kind.SET, Ops.add(members)).get();
        source.sim.runFor(5000);
        source.beforeStep = step -> {
            if (step != 5) return;
            source.sim.join();
            source.sim.awaitAgreement();
            source.sim.awaitHandoff();
            source.sim.runFor(5000);
        };
        backUp();

        Rig target = new Rig(2, 1);
        restoreAndCompare(target);
        assertThat(target.sim.node(0).client().fetch(key, Kind.SET).get().names())
                .hasSize(members.length);
    }

    @Test
    void onlyItsOwnerMayReadABackup() throws IOException {
        backUp();
        try (Stream<Path> files = Files.list(directory)) {
            assertThat(files.filter(file -> file.toFile().length() > 0))
                    .singleElement()
                    .satisfies(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                            .isEqualTo("rw-------"));
        }
    }

    @Test
    void copiesThatDifferAreMergedInAClusterOfAnotherShape() throws IOException {
        Key set = key("sets", "k");
        SimNode apart = source.sim.primaries(set).get(1);
        source.sim.isolate(apart);
        source.sim.runFor(10_000);
        apart.client().w(1).dw(1).update(set, Kind.SET, Ops.add("apart")).get();
        source.sim
                .primaries(set)
                .get(0)
                .client()
                .update(set, Kind.SET, Ops.add("with the rest"))
                .get();
        source.sim.heal();
        source.sim.awaitLinks();
        backUp();
        source.sim.awaitConvergence(set);
        restoreAndCompare(new Rig(2, 5, "ring_size=16"));
    }

    @Test
    void anUpdateThatSpansShardsDuringABackupIsWholeOrAbsent() throws IOException {
        Key busy = key("hashed", "busy");
        source.sim.network().setFaults(0, 0, 30);
        int[] updates = {0};
        Runnable[] write = {null};
        write[0] = () -> {
            String group = "g" + updates[0]++;
            source.sim
                    .node(updates[0] % 4)
                    .client()
                    .update(busy, Kind.SET, Ops.add(group + "-a", group + "-b", group + "-c", group + "-d"))
                    .then(done -> write[0].run(), failure -> {});
        };
        write[0].run();
        source.sim.await("some are acknowledged", () -> updates[0] > 3);
        backUp();

        Rig target = new Rig(2, 3);
        Restore.run(target.remote, directory, null, line -> {});
        Map<String, Long> partsByUpdate = target.sim.node(0).client().fetch(busy, Kind.SET).get().names().stream()
                .collect(groupingBy(name -> name.split("-", -1)[0], counting()));
        assertThat(partsByUpdate).containsKeys("g0", "g1", "g2");
        assertThat(partsByUpdate.values()).containsOnly(4L);
    }

    @Test
    void aKeyDeletedBeforeABackupStaysDeletedThoughOneMemberHadMissedIt() throws IOException {
        Key key = key("plain", "k1");
        List<SimNode> primaries = source.sim.primaries(key);
        SimNode stale = primaries.get(2);
        Bytes vclock = client.get(key).get().vclock();
        source.sim.change((cluster, reply) -> cluster.limitTransfers(
                source.sim.nodes().stream().map(SimNode::id).toList(), 0, reply));
        stale.crash();
        source.sim.awaitLinks();
        primaries.get(0).client().delete(key, vclock).get();
        stale.restart();
        source.sim.awaitAgreement();
        int partition = stale.idOf(key).partition();
        boolean[] hasWaited = {false};
        Backup.take(source.remote, directory, line -> {
            // Members are read from the end of the preference list, so the other primaries are yet to be.
            if (hasWaited[0] || !line.startsWith("partition %d ".formatted(partition + 1)) || source.asked != stale)
                return;
            hasWaited[0] = true;
            source.sim.change((cluster, reply) -> cluster.limitTransfers(
                    source.sim.nodes().stream().map(SimNode::id).toList(), null, reply));
            source.sim.runFor(20_000);
        });

        Rig target = new Rig(2, 1);
        Restore.run(target.remote, directory, null, line -> {});
        assertThat(hasWaited[0]).isTrue();
        assertThat(target.sim.node(0).client().values(key)).isEmpty();
    }

    @Test
    void aRestoredClusterAnswersIndexQueriesAndListings() throws IOException {
        Bytes old = Asking.tag(source.sim.node(0), "ann", null, "old", "red");
        Asking.tag(source.sim.node(1), "ann", old, "red");
        Asking.tag(source.sim.node(0), "bo", null, "blue");
        Asking.tag(source.sim.node(1), "bo", null, "green");
        client.delete(Asking.key("cy"), Asking.tag(source.sim.node(0), "cy", null, "red"))
                .get();
        backUp();

        Rig target = new Rig(2, 5, "ring_size=16");
        Restore.run(target.remote, directory, null, line -> {});
        for (SimNode node : target.sim.nodes()) {
            assertThat(Asking.tags(node)).containsExactly("blue:bo", "green:bo", "red:ann");
            assertThat(Asking.names(node, Asking.KEYS)).hasSize(OBJECTS + 2).doesNotContain("cy");
            assertThat(Asking.names(node, Search.keys(key("hashed", "k").bucket())))
                    .containsExactly("k");
        }
    }

    @Test
    void aBackupOutlivesOneMemberButNotTwo() throws IOException {
        source.beforeStep = step -> {
            if (step == 30) source.sim.node(2).crash();
        };
        assertThat(backUp().unread()).singleElement().asString().contains("n2@sim");
        restoreAndCompare(new Rig(2, 1));

        source.sim.node(1).crash();
        assertThatThrownBy(this::backUp).hasMessageContaining("could miss acknowledged writes");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("000001.backup", "lock");
    }

    @Test
    void aLaterBackupWritesOnlyWhatChangedOrWasDamaged() throws IOException {
        long whole = backUp().bytesWritten();
        client.put(key("plain", "k1"), "later").get();
        assertThat(backUp().bytesWritten()).isLessThan(whole / 20);

        flip(directory.resolve("000001.backup"));
        Rig target = new Rig(2, 1);
        assertThatThrownBy(() -> Restore.run(target.remote, directory, null, line -> {}))
                .hasMessageContaining("000001.backup is damaged");
        assertThat(target.steps).isZero();
        backUp();
        restoreAndCompare(target);
    }

    @Test
    void aFileThatIsCutShortDoesNotPass() throws IOException {
        backUp();
        Path file = directory.resolve("000001.backup");
        byte[] bytes = Files.readAllBytes(file);
        for (int length : List.of(0, 20, bytes.length / 2, bytes.length - 1)) {
            Files.write(file, Arrays.copyOf(bytes, length));
            assertThatThrownBy(() -> Restore.verify(directory, null, line -> {}))
                    .hasMessageContaining("cut short");
        }
    }

    @Test
    void aRestoreThatIsCutShortRunsAgainButNoneGoesOverOtherData() throws IOException {
        backUp();
        assertThatThrownBy(() -> Restore.run(source.remote, directory, null, line -> {}))
                .hasMessageContaining("holds data already");

        Rig target = new Rig(2, 3);
        target.beforeStep = step -> {
            if (step == 15) target.sim.node(1).crash();
        };
        assertThatThrownBy(() -> Restore.run(target.remote, directory, null, line -> {}))
                .hasMessageContaining("the restore is unfinished");
        target.sim.node(1).restart();
        target.sim.awaitAgreement();
        target.sim.awaitLinks();
        assertThatThrownBy(() -> Backup.take(target.remote, directory, line -> {}))
                .hasMessageContaining("unfinished");
        restoreAndCompare(target);
    }

    @Test
    void aRestoreRefusesATypeThatDiffers() throws IOException {
        backUp();
        Rig target = new Rig(2, 1);
        target.sim.createType("sets", "datatype", "map");
        assertThatThrownBy(() -> Restore.run(target.remote, directory, null, line -> {}))
                .hasMessageContaining("datatype is set in the backup and map here");
    }

    @Test
    void aRepairFindsALostRowAndBringsItBack() throws IOException {
        SimNode harmed = source.sim.primaries(key("sets", "k")).get(0);
        loseARow(harmed);
        List<Repair.Finding> findings = Repair.run(source.remote, line -> {});
        assertThat(findings).allMatch(Repair.Finding::isComplete);
        assertThat(findings)
                .filteredOn(found -> found.damage() > 0)
                .containsExactly(new Repair.Finding(harmed.id().toString(), true, 1, 1));
        assertThat(harmed.localValue(key("sets", "k"), Kind.SET).names()).hasSize(MEMBERS);
    }

    @Test
    void theBackgroundScrubDoesTheSameWithNoOperator() {
        SimNode harmed = source.sim.primaries(key("sets", "k")).get(0);
        loseARow(harmed);
        source.sim.runFor(11 * 60_000);
        assertThat(source.sim.total(Counts.Event.DAMAGED_VALUES)).isEqualTo(1);
        assertThat(harmed.localValue(key("sets", "k"), Kind.SET).names()).hasSize(MEMBERS);
    }

    private static void loseARow(SimNode node) {
        List<RawRow> rows = node.disk().rows(Bytes.utf8("v"));
        node.disk().memory().loseRow(rows.get(rows.size() / 2).key());
    }
}
