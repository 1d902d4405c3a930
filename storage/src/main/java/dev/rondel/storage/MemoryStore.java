package dev.rondel.storage;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** A deterministic store for tests and simulations. Nothing becomes durable until {@link #sync} is called. */
public final class MemoryStore implements Store {
    private record State(Treap<Batch.Put> objects, Treap<Bytes> rows) {}

    /** The durable state, then the state after each unsynced batch. */
    private final List<State> states = new ArrayList<>(List.of(new State(new Treap<>(), new Treap<>())));

    private final List<Durability> waiting = new ArrayList<>();
    private final Set<Bytes> damaged = new HashSet<>();
    private boolean full;
    private long backlogBytes;
    private long damageCount;

    /** Makes every write durable and runs the callbacks that were waiting. */
    public void sync() {
        keepOnly(current());
        List<Durability> due = List.copyOf(waiting);
        waiting.clear();
        due.forEach(callback -> callback.settled(true));
    }

    /** Whether {@link #sync} has anything to do. */
    public boolean needsSync() {
        return unsyncedBatches() > 0 || !waiting.isEmpty();
    }

    public int unsyncedBatches() {
        return states.size() - 1;
    }

    public boolean holdsDurably(int space, Bytes key) {
        return states.get(0).objects.get(name(space, key)) != null;
    }

    /** Loses all but the first {@code keep} unsynced batches. Waiting callbacks never run. */
    public void crash(int keep) {
        keepOnly(states.get(Math.min(keep, unsyncedBatches())));
        waiting.clear();
    }

    /** A store that holds, durably, what this one does now. */
    public MemoryStore copy() {
        MemoryStore copy = new MemoryStore();
        copy.keepOnly(current());
        return copy;
    }

    /** Damages the object's record, which its next {@link #get} finds. */
    public void damage(int space, Bytes key) {
        if (hash(space, key) != 0) damaged.add(name(space, key));
    }

    /** Loses a row and tells no one. */
    public void loseRow(Bytes key) {
        states.replaceAll(state -> new State(state.objects, state.rows.without(key)));
    }

    @Override
    public @Nullable String refusal() {
        return full ? "the disk is full" : null;
    }

    /** Refuses writes, or takes them again. */
    public void setFull(boolean full) {
        this.full = full;
    }

    @Override
    public @Nullable Bytes get(int space, Bytes key) {
        Bytes name = name(space, key);
        Batch.Put object = current().objects.get(name);
        if (object == null) return null;
        if (!damaged.remove(name)) return object.value();
        states.replaceAll(state -> new State(state.objects.without(name), state.rows));
        damageCount++;
        throw new DamagedException("the record of key " + key + " in space " + space + " is damaged");
    }

    @Override
    public long hash(int space, Bytes key) {
        Batch.Put object = current().objects.get(name(space, key));
        return object == null ? 0 : object.hash();
    }

    @Override
    public void forEachObject(int space, ObjLongConsumer<Bytes> visitor) {
        current()
                .objects
                .range(name(space, Bytes.EMPTY), name(space + 1, Bytes.EMPTY), false)
                .forEachRemaining(entry ->
                        visitor.accept(entry.getValue().key(), entry.getValue().hash()));
    }

    @Override
    public @Nullable Bytes row(Bytes key) {
        return current().rows.get(key);
    }

    @Override
    public Cursor scan(Bytes from, Bytes to, boolean reverse) {
        return snapshot().scan(from, to, reverse);
    }

    @Override
    public Snapshot snapshot() {
        return new FrozenRows(current().rows);
    }

    @Override
    public void write(Batch batch) {
        String refusal = refusal();
        if (refusal != null) throw new WriteRefusedException(refusal);
        backlogBytes += LogFormat.recordBytes(batch.changes());
        Treap<Batch.Put> objects = current().objects;
        Treap<Bytes> rows = current().rows;
        for (Batch.Change change : batch.changes()) {
            switch (change) {
                case Batch.Put put -> {
                    Bytes name = name(put.space(), put.key());
                    damaged.remove(name);
                    objects = objects.with(name, put);
                }
                case Batch.Remove(int space, Bytes key) -> objects = objects.without(name(space, key));
                case Batch.PutRow(Bytes key, Bytes value, boolean isNew) -> {
                    if (isNew && current().rows.get(key) != null)
                        throw new IllegalArgumentException("there is a row at " + key);
                    rows = rows.with(key, value);
                }
                case Batch.DeleteRow(Bytes key) -> rows = rows.without(key);
                case Batch.DeleteRows(Bytes from, Bytes to) -> rows = rows.without(from, to);
            }
        }
        states.add(new State(objects, rows));
    }

    @Override
    public void whenDurable(Durability callback) {
        waiting.add(callback);
    }

    @Override
    public long backlogBytes() {
        return backlogBytes;
    }

    @Override
    public long damageCount() {
        return damageCount;
    }

    private State current() {
        return states.getLast();
    }

    private void keepOnly(State state) {
        states.clear();
        states.add(state);
        backlogBytes = 0;
    }

    private static Bytes name(int space, Bytes key) {
        return new Encoder().fixed64(space).raw(key).toBytes();
    }

    private record FrozenRows(Treap<Bytes> rows) implements Snapshot {
        @Override
        public @Nullable Bytes row(Bytes key) {
            return rows.get(key);
        }

        @Override
        public Cursor scan(Bytes from, Bytes to, boolean reverse) {
            Iterator<Map.Entry<Bytes, Bytes>> entries = rows.range(from, to, reverse);
            return new Cursor() {
                private Map.@Nullable Entry<Bytes, Bytes> entry;

                @Override
                public boolean next() {
                    entry = entries.hasNext() ? entries.next() : null;
                    return entry != null;
                }

                @Override
                public Bytes key() {
                    return requireNonNull(entry).getKey();
                }

                @Override
                public Bytes value() {
                    return requireNonNull(entry).getValue();
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public void close() {}
    }
}
