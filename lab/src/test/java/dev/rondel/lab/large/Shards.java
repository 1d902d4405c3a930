package dev.rondel.lab.large;

import dev.rondel.crdt.Annex;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.local.LocalValue;
import java.util.List;

/** The stored shards of one hashed value, looked at without any repair. */
record Shards(SimCluster sim, Key parent) {
    private static final Annex PARCELS = new Annex(1);

    List<Key> keys() {
        return sim.storedKeys(parent);
    }

    List<Key> written() {
        return keys().stream()
                .filter(key -> sim.members().stream().anyMatch(node -> node.holds(key)))
                .toList();
    }

    /** The children that the first primary of each shard holds. */
    List<String> storedNames(Kind kind) {
        return keys().stream()
                .flatMap(key -> sim.primaries(key).get(0).localValue(key, kind).names().stream())
                .sorted()
                .toList();
    }

    /** Waits until the primaries agree, and nothing that served an update in flight is left anywhere. */
    void awaitTidy() {
        sim.awaitHandoff();
        sim.poll(
                "only the shards' data and marks are left",
                () -> keys().stream().allMatch(this::isTidy)
                        && sim.members().stream()
                                .allMatch(node ->
                                        node.disk().rows(Bytes.utf8("x")).isEmpty()
                                                && node.disk().openSnapshots() == 0));
    }

    private boolean isTidy(Key shard) {
        return sim.hasConverged(shard)
                && sim.members().stream().allMatch(node -> {
                    if (!sim.primaries(shard).contains(node)) return !node.holds(shard);
                    LocalValue value = node.local(shard);
                    return value.summary().deferredDrops() == 0 && PARCELS.isEmpty(value.rowsIn(node.disk()));
                });
    }
}
