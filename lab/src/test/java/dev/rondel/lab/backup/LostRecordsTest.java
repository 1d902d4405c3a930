package dev.rondel.lab.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.local.ValueId;
import org.junit.jupiter.api.Test;

class LostRecordsTest {
    private static final Key DELETED = SimCluster.key("default", "deleted");
    private static final Key DAMAGED = SimCluster.key("default", "damaged");
    private static final Key ONLY_HERE = SimCluster.key("default", "only here");

    private final SimCluster sim = new SimCluster(1).form(3);
    private final SimNode harmed = sim.node(1);

    @Test
    void aKeyWhoseDeleteWasLostToDamageStaysDeleted() {
        harmed.client().w(3).put(DAMAGED, "kept").get();
        Bytes vclock = harmed.client().w(3).put(DELETED, "old").get();
        ValueId id = harmed.idOf(DELETED);
        Batch olderRecord = new Batch();
        olderRecord.put(
                id.partition(), id.key(), harmed.disk().get(id.partition(), id.key()), harmed.hashOf(DELETED), false);
        harmed.client().w(3).delete(DELETED, vclock).get();
        sim.poll("the tombstones go", () -> sim.nodes().stream().noneMatch(node -> node.holds(DELETED)));
        sim.isolate(harmed);
        sim.awaitLinks();

        // What a store starts with that has lost the tombstone and its removal: the older record, and a count of
        // damage.
        harmed.disk().write(olderRecord);
        harmed.damage(DAMAGED);
        harmed.data().values().open(harmed.idOf(DAMAGED));
        harmed.client().put(ONLY_HERE, "kept").get();
        harmed.restart();
        sim.heal();
        sim.runFor(30_000);

        for (SimNode node : sim.nodes()) {
            assertThat(node.holds(DELETED)).isFalse();
            assertThat(node.localSiblings(DAMAGED)).containsExactly("kept");
            assertThat(node.localSiblings(ONLY_HERE)).containsExactly("kept");
        }
    }
}
