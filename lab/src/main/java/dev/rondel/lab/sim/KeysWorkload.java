package dev.rondel.lab.sim;

import static dev.rondel.lab.sim.Scenario.check;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.Blobs;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/** Many objects or blobs, each written once and perhaps deleted, that are read by key, by listing and by index. */
final class KeysWorkload implements Workload {
    /** How far a put or a delete has come. */
    private enum Stage {
        UNSENT,
        SENT,
        ACKNOWLEDGED,
        ON_ALL_PRIMARIES;

        boolean isAtLeast(Stage least) {
            return compareTo(least) >= 0;
        }
    }

    private static final class Item {
        final Key key;
        final String value;
        Stage put = Stage.SENT;
        Stage delete = Stage.UNSENT;

        Item(Key key, String value) {
            this.key = key;
            this.value = value;
        }
    }

    private final Scenario run;
    private final BucketId bucket;
    private final boolean areBlobs;
    private final List<Item> items = new ArrayList<>();

    KeysWorkload(Scenario run, BucketId bucket, boolean areBlobs) {
        this.run = run;
        this.bucket = bucket;
        this.areBlobs = areBlobs;
    }

    @Override
    public List<Key> storedKeys() {
        return items.stream().map(item -> item.key).toList();
    }

    @Override
    public void step() {
        if (items.isEmpty() || run.chance(0.4)) put();
        else if (run.chance(0.35)) query();
        else get(run.pick(items), run.chance(0.4));
    }

    @Override
    public void empty() {
        for (Item item : items) if (item.delete == Stage.UNSENT && run.chance(0.5)) get(item, true);
    }

    private void put() {
        String value = "v" + items.size();
        Item item = new Item(new Key(bucket, areBlobs ? Blobs.keyOf(Bytes.utf8(value)) : Bytes.utf8(value)), value);
        items.add(item);
        write(item, client -> client.putIndexed(item.key, value, null), stage -> {
            item.put = stage;
            checkIsDurable(item);
        });
    }

    /** Looks at the disks in the moment of the acknowledgement. Where nodes may be out of reach, one may have to do. */
    private void checkIsDurable(Item item) {
        if (run.hasSuffered(Harm.DESTROYS) || run.hasSuffered(Harm.MISLEADS) || item.delete != Stage.UNSENT) return;
        ValueId id = run.sim.nodes().getFirst().data().site().idOf(item.key);
        if (id == null) return;
        long disks = run.sim.nodes().stream()
                .filter(node -> node.disk().medium().mayHoldDurably(id.partition(), id.key()))
                .count();
        long due = run.readsSeeAllAcknowledged() ? Math.min(2, run.operator.fewestOwners()) : 1;
        check(disks >= due, () -> item.value + " was acknowledged when " + disks + " nodes had synced it");
    }

    private void write(Item item, Function<SimClient, Pending<Bytes>> request, Consumer<Stage> reached) {
        boolean isToAll = !run.operator.mayBeMoving() && run.chance(0.5);
        run.send(
                client -> request.apply(isToAll ? client.everywhere(item.key) : client),
                _ -> reached.accept(
                        isToAll && !run.operator.mayBeMoving() ? Stage.ON_ALL_PRIMARIES : Stage.ACKNOWLEDGED));
    }

    private void get(Item item, boolean thenDelete) {
        boolean wasPut = item.put.isAtLeast(Stage.ACKNOWLEDGED);
        // One replica answers for a blob, and it may have missed the delete.
        boolean wasDeleted = item.delete.isAtLeast(areBlobs ? Stage.ON_ALL_PRIMARIES : Stage.ACKNOWLEDGED);
        run.send(client -> client.get(item.key), object -> {
            List<String> values = SimClient.values(object);
            boolean isFresh = run.readsSeeAllAcknowledged();
            checkValues(item, values, isFresh && wasPut, isFresh && wasDeleted);
            if (!thenDelete || values.isEmpty() || item.delete != Stage.UNSENT) return;
            item.delete = Stage.SENT;
            write(item, client -> client.delete(item.key, object.vclock()), stage -> item.delete = stage);
        });
    }

    private void query() {
        boolean isByIndex = run.chance(0.5);
        int pageSize = run.pick(List.of(2, 100));
        List<Item> put = items.stream()
                .filter(item -> item.put == Stage.ON_ALL_PRIMARIES)
                .toList();
        List<Item> deleted = items.stream()
                .filter(item -> item.delete == Stage.ON_ALL_PRIMARIES)
                .toList();
        run.send(client -> isByIndex ? client.terms(bucket, pageSize) : client.keys(bucket, pageSize), found -> {
            if (run.hasSuffered(Harm.MISLEADS)) checkQuery(found, isByIndex, List.of(), List.of());
            else checkQuery(found, isByIndex, put, deleted);
        });
    }

    @Override
    public void checkFinal() {
        List<Item> live = new ArrayList<>();
        for (Item item : items) {
            for (SimNode replica : run.sim.primaries(item.key)) {
                List<String> values = replica.localSiblings(item.key);
                checkValues(
                        item,
                        values,
                        item.put.isAtLeast(Stage.ACKNOWLEDGED),
                        item.delete.isAtLeast(Stage.ACKNOWLEDGED));
                if (!values.isEmpty()) live.add(item);
            }
        }
        List<Item> absent = items.stream().filter(item -> !live.contains(item)).toList();
        checkQuery(run.insist(node -> node.client().terms(bucket, 100)), true, live, absent);
        checkQuery(run.insist(node -> node.client().keys(bucket, 100)), false, live, absent);
    }

    private void checkQuery(List<String> found, boolean isByIndex, List<Item> put, List<Item> deleted) {
        check(
                found.equals(List.copyOf(new TreeSet<>(found))),
                () -> "a query has repeats or is out of order: " + found);
        int known = 0;
        for (Item item : items) {
            boolean isFound =
                    found.contains(isByIndex ? item.value : item.key.name().toUtf8());
            if (isFound) known++;
            checkPresence("a query", item, isFound, put.contains(item), deleted.contains(item));
        }
        check(known == found.size(), () -> "a query shows what was never put: " + found);
    }

    private void checkValues(Item item, List<String> values, boolean wasPut, boolean wasDeleted) {
        check(values.isEmpty() || values.equals(List.of(item.value)), () -> item.key + " holds " + values);
        checkPresence("a read", item, !values.isEmpty(), wasPut, wasDeleted);
    }

    private void checkPresence(String where, Item item, boolean isThere, boolean wasPut, boolean wasDeleted) {
        check(
                isThere || !wasPut || item.delete != Stage.UNSENT,
                () -> item.value + " is missing from " + where + " of " + bucket);
        check(!isThere || !wasDeleted, () -> item.value + " came back to " + where + " of " + bucket);
    }
}
