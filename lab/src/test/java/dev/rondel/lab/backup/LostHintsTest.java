package dev.rondel.lab.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LostHintsTest {
    private static final Bytes HINTS = Bytes.utf8("h");

    private final SimCluster sim = new SimCluster(1).form(1);
    private final SimNode owner = sim.node(0);

    @Test
    void aTransferWhoseHintsAreLostToDamageStartsAgain() {
        List<Key> keys = IntStream.range(0, 50)
                .mapToObj(i -> SimCluster.key("default", "k" + i))
                .toList();
        keys.forEach(key -> owner.client().put(key, "v").get());
        sim.change((cluster, reply) -> cluster.limitTransfers(List.of(owner.id()), 0, reply));
        SimNode newcomer = sim.join();
        sim.runFor(2000);

        assertThat(owner.disk().rows(HINTS)).hasSize(keys.size());
        owner.disk().rows(HINTS).forEach(hint -> owner.disk().memory().loseRow(hint.key()));
        owner.damage(keys.get(0));
        owner.client().get(keys.get(0)).succeeds();
        sim.change((cluster, reply) -> cluster.limitTransfers(List.of(owner.id()), null, reply));

        sim.await("the ring has changed", () -> owner.cluster().state().nextRing() == null);
        assertThat(keys.subList(1, keys.size())).allMatch(newcomer::holds);
    }
}
