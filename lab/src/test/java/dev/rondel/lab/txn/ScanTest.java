package dev.rondel.lab.txn;

import static dev.rondel.lab.txn.TransactionsTest.assertRefused;
import static dev.rondel.lab.txn.TxnCluster.BUCKET;
import static dev.rondel.lab.txn.TxnCluster.key;
import static dev.rondel.lab.txn.TxnCluster.update;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.txn.Row;
import dev.rondel.txn.Scan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScanTest {
    private record Written(String key, long time, String value) {
        static Written of(Row row) {
            return new Written(row.key().name().toUtf8(), row.time(), TxnCluster.textOf(row));
        }
    }

    private static final List<String> NAMES =
            List.of("", "\0", "\0\0", "a", "a\0", "a\0b", "a\1", "ab", "b", "c", "d", "e");
    private static final Comparator<Written> ORDER =
            Comparator.comparing(Written::key).thenComparing(Written::time, Comparator.reverseOrder());

    private final TxnCluster cluster = new TxnCluster(new SimCluster(1, "anti_entropy=passive"), 4);
    private final SimCluster sim = cluster.sim;
    private final SimNode a = cluster.node(0);

    @Test
    void aSliceBeyondTheRingIsEmptyAtOnce() {
        cluster.put(cluster.node(0), update("a", 1));
        Scan scan = new Scan(BUCKET, null, null, Scan.Window.LATEST, 0, Moment.NOW, 2000, 2048, 10, null);
        assertThat(cluster.scan(cluster.node(0), scan)).isEmpty();
    }

    @Test
    void everyWindowRangeAndSliceMatchesAModelThoughEachReplicaMissedWrites() {
        SplittableRandom random = new SplittableRandom(7);
        List<Written> all = new ArrayList<>();
        for (int i = 0; i < 240; i++) {
            if (i % 30 == 0) {
                cluster.awaitNoLocks();
                sim.network().heal();
                sim.isolate(cluster.node(i / 30 % 4));
                sim.awaitLinks();
            }
            String name = NAMES.get(random.nextInt(NAMES.size()));
            boolean deletes = random.nextInt(4) == 0;
            long time = cluster.put(cluster.node((i / 30 + 1) % 4), deletes ? Op.delete(key(name)) : update(name, i));
            all.add(new Written(name, time, deletes ? "-" : Integer.toString(i)));
        }
        sim.heal();
        sim.awaitAgreement();
        for (int i = 0; i < 90; i++) {
            Scan.Window window = List.of(Scan.Window.values()).get(i % 3);
            int last = random.nextInt(all.size());
            long until = all.get(last).time;
            long since = window == Scan.Window.LATEST ? 0 : all.get(random.nextInt(last + 1)).time;
            Bytes start = random.nextBoolean() ? null : Bytes.utf8(NAMES.get(random.nextInt(6)));
            Bytes end = random.nextBoolean() ? null : Bytes.utf8(NAMES.get(random.nextInt(NAMES.size())));
            int slices = i % 10 == 0 ? 11 : random.nextInt(1, 4);
            List<Written> found = new ArrayList<>();
            for (int slice = 0; slice < slices; slice++) {
                Scan scan = new Scan(
                        BUCKET,
                        start,
                        end,
                        window,
                        since,
                        new Moment.At(until),
                        slice,
                        slices,
                        random.nextInt(1, 20),
                        null);
                List<Written> rows = cluster.scan(cluster.node(i % 4), scan).stream()
                        .map(Written::of)
                        .toList();
                assertThat(rows).isSortedAccordingTo(ORDER);
                found.addAll(rows);
            }
            assertThat(found)
                    .containsExactlyInAnyOrderElementsOf(expected(all, window, since, until).stream()
                            .filter(row -> start == null || row.key.compareTo(start.toUtf8()) >= 0)
                            .filter(row -> end == null || row.key.compareTo(end.toUtf8()) <= 0)
                            .toList());
        }
    }

    private static List<Written> expected(List<Written> all, Scan.Window window, long since, long until) {
        long start = window == Scan.Window.LATEST ? until : since;
        Map<String, Written> inForce = new TreeMap<>();
        List<Written> rows = new ArrayList<>();
        for (Written row : all) {
            if (row.time <= start) inForce.put(row.key, row);
            else if (row.time <= until) rows.add(row);
        }
        if (window != Scan.Window.BETWEEN)
            inForce.values().stream().filter(row -> !row.value.equals("-")).forEach(rows::add);
        return rows;
    }

    @Test
    void pagesShareOneSnapshot() {
        cluster.put(a, update("a", 1), update("b", 1), update("d", 1));
        Scan scan = Scan.latest(BUCKET, Moment.NOW, 1);
        Scan rest =
                scan.continuedFrom(requireNonNull(cluster.page(a, scan).get().continuation()));
        cluster.put(a, update("b", 2), update("c", 2), Op.delete(key("d")));
        assertThat(cluster.scan(cluster.node(1), rest))
                .extracting(TxnCluster::textOf)
                .containsExactly("1", "1");

        Bytes continuation = requireNonNull(rest.continuation());
        assertRefused(
                cluster.page(
                        a,
                        Scan.latest(BucketId.of("txn", "other"), Moment.NOW, 1).continuedFrom(continuation)),
                "another bucket");
        assertRefused(cluster.page(a, scan.continuedFrom(continuation.slice(0, 9))), "not from this scan");
    }

    @Test
    void aScanCrossesThousandsOfDeletedKeys() {
        for (int batch = 0; batch < 4; batch++) {
            cluster.put(
                    a,
                    IntStream.range(batch * 1_000, (batch + 1) * 1_000)
                            .mapToObj(i -> Op.delete(key("k" + i)))
                            .toArray(Op[]::new));
        }
        cluster.put(a, update("z", "last"));
        assertThat(cluster.scan(a, Scan.latest(BUCKET, Moment.NOW, 5)))
                .extracting(TxnCluster::textOf)
                .containsExactly("last");
    }
}
