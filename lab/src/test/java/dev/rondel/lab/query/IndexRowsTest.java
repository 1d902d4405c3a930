package dev.rondel.lab.query;

import static dev.rondel.lab.query.Asking.KEYS;
import static dev.rondel.lab.query.Asking.key;
import static dev.rondel.lab.query.Asking.names;
import static dev.rondel.lab.query.Asking.tag;
import static dev.rondel.lab.query.Asking.tags;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Ops;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.storage.Batch;
import dev.rondel.storage.DamagedException;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.query.Coverage;
import dev.rondel.vnode.query.Search;
import dev.rondel.vnode.query.Slice;
import dev.rondel.vnode.query.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What each kind of write leaves in the ordered store, and what is served of it. */
class IndexRowsTest {
    private final SimCluster sim = Asking.cluster(1, 1);
    private final SimNode node = sim.node(0);

    @Test
    void anInsertWritesOneEmptyRowAndAnOverwriteWithTheSameTermsNone() {
        List<Batch.Change> rows = new ArrayList<>();
        node.disk()
                .watch(batch -> batch.changes().stream()
                        .filter(change -> !(change instanceof Batch.Put))
                        .forEach(rows::add));
        Bytes plain = tag(node, "plain", null);
        assertThat(rows).containsExactly(new Batch.PutRow(Bytes.utf8("ik\5plain\1bplain\0\0"), Bytes.EMPTY));
        Bytes tagged = tag(node, "tagged", null, "x", "y");

        rows.clear();
        tag(node, "plain", plain);
        tag(node, "tagged", tagged, "x", "y");
        tag(node, "tagged", null, "x", "y");
        assertThat(rows).isEmpty();
    }

    @Test
    void theRowsOfAValueThatTheStoreDroppedAreNeverServed() {
        for (String name : List.of("gone", "rewritten", "deleted", "discarded")) tag(node, name, null, "old");
        for (String name : List.of("gone", "rewritten", "deleted")) {
            ValueId id = node.idOf(key(name));
            node.damage(key(name));
            assertThatThrownBy(() -> node.disk().get(id.partition(), id.key())).isInstanceOf(DamagedException.class);
        }
        node.damage(key("discarded"));
        node.data().values().open(node.idOf(key("discarded")));
        tag(node, "rewritten", null, "new");
        node.client().delete(key("deleted"), null).get();

        assertThat(tags(node)).containsExactly("new:rewritten");
        assertThat(names(node, KEYS)).containsExactly("rewritten");
        assertThat(node.disk().rows(Bytes.utf8("it"))).hasSize(1);
        assertThat(node.disk().rows(Bytes.utf8("ik"))).hasSize(1);
    }

    @Test
    void lostRowsAreRebuiltAndNothingIsServedUntilThen() {
        tag(node, "a", null, "x");
        Bytes b = tag(node, "b", null, "x", "y");
        Batch loss = new Batch();
        loss.deleteRows(Bytes.utf8("i"), Bytes.utf8("j"));
        node.disk().write(loss);
        assertThat(Asking.next(node, Asking.open(node, KEYS, Window.all(0)))
                        .failure()
                        .reason())
                .isEqualTo(Failure.Reason.UNAVAILABLE);
        tag(node, "b", b, "y", "z");

        sim.runFor(6000);
        assertThat(tags(node)).containsExactly("x:a", "y:b", "z:b");
        assertThat(names(node, KEYS)).containsExactly("a", "b");
    }

    @Test
    void aBucketThatShowsOnlyTheLastWriteIsQueriedByThatAlone() {
        node.client().put(key("a"), Asking.content(2, "tag_bin", "last"), null).get();
        node.client().put(key("a"), Asking.content(1, "tag_bin", "first"), null).get();
        node.client().put(key("b"), Asking.content(1, "tag_bin", "first"), null).get();
        node.client().delete(key("b"), null).get();
        assertThat(tags(node)).containsExactly("first:a", "first:b", "last:a");

        sim.updateType("plain", "allow_mult", false);
        assertThat(tags(node)).containsExactly("last:a");
        assertThat(names(node, KEYS)).containsExactly("a");
    }

    @Test
    void aDataTypeIsListedOnceForAsLongAsItHoldsAnything() {
        SimCluster four = new SimCluster(2).form(4);
        four.createType("embedded", "datatype", "set", "composition", "embedded");
        four.createType("reference", "datatype", "set", "composition", "reference");
        four.createType("hashed", "datatype", "set", "placement", "hashed");
        String[] members = IntStream.range(0, 40).mapToObj(Integer::toString).toArray(String[]::new);
        SimNode first = four.node(0);
        for (String type : List.of("embedded", "reference", "hashed")) {
            for (String name : List.of("a", "a\1", "cleared", "emptied"))
                first.client()
                        .update(SimCluster.key(type, name), Kind.SET, Ops.add(members))
                        .get();
            empty(first, SimCluster.key(type, "cleared"), new Operation.Clear());
            empty(first, SimCluster.key(type, "emptied"), Ops.remove(members));
            four.runFor(1000);

            BucketId bucket = BucketId.of(type, "b");
            assertThat(Asking.pairs(first, Search.keys(bucket), 1)).as(type).containsExactly("a:a", "a\1:a\1");
            List<Slice> plan = Asking.plan(first, new Coverage.Order(bucket, 6, null, List.of()));
            assertThat(Asking.namesIn(first, Search.keys(bucket), plan)).containsExactly("a", "a\1");
            assertThat(names(first, Search.buckets(bucket.type()))).containsExactly("b");
        }
    }

    private static void empty(SimNode node, Key key, Operation operation) {
        node.client()
                .update(
                        key,
                        Kind.SET,
                        operation,
                        node.client().fetch(key, Kind.SET).get().context())
                .get();
    }

    @Test
    void aTransactionalTypeIsSentToScan() {
        sim.createType("bank", "transactional", true);
        for (Search search : List.of(Search.keys(BucketId.of("bank", "b")), Search.buckets(Bytes.utf8("bank"))))
            assertThat(Asking.next(node, Asking.open(node, search, Window.all(0)))
                            .failure()
                            .message())
                    .endsWith("use scan");
    }
}
