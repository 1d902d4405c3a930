package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/**
 * Inserts, reads and read-then-write updates of objects.
 *
 * <p>Every write has a serial number, from which its key and value follow. An acknowledged write must stay readable
 * until a write that read it is sent. In a store that keeps no siblings, a concurrent write may stand in its place.
 */
public final class ObjectWorkload implements Workload {
    private enum Mix {
        INSERT,
        READ,
        UPDATE,
        MIXED
    }

    private final ObjectStore store;
    private final Mix mix;
    private final int preloaded;
    private final Values values;
    private final SplittableRandom random = new SplittableRandom();
    private final BitSet acknowledged = new BitSet();
    private final BitSet replaced = new BitSet();
    /** The writes that an acknowledged one had read. */
    private final BitSet outdated = new BitSet();

    private int nextSerial;

    private ObjectWorkload(ObjectStore store, Mix mix, int preloaded, int valueSize) {
        this.store = store;
        this.mix = mix;
        this.preloaded = preloaded;
        this.values = new Values(valueSize);
        this.nextSerial = preloaded;
    }

    /** Writes a new key each time. */
    public static Workload insert(ObjectStore store, int valueSize) {
        return new ObjectWorkload(store, Mix.INSERT, 0, valueSize);
    }

    /** Reads preloaded keys, chosen uniformly. */
    public static Workload read(ObjectStore store, int keys, int valueSize) {
        return new ObjectWorkload(store, Mix.READ, keys, valueSize);
    }

    /** Reads a preloaded key and writes back a new value. */
    public static ObjectWorkload update(ObjectStore store, int keys, int valueSize) {
        return new ObjectWorkload(store, Mix.UPDATE, keys, valueSize);
    }

    /** Reads preloaded keys, and half of the time writes back a new value. */
    public static Workload mixed(ObjectStore store, int keys, int valueSize) {
        return new ObjectWorkload(store, Mix.MIXED, keys, valueSize);
    }

    @Override
    public Steps preload() {
        return Steps.upTo(preloaded, serial -> write(serial, ByteString.EMPTY));
    }

    @Override
    public CompletableFuture<?> next() {
        return switch (mix) {
            case INSERT -> write(nextSerial++, ByteString.EMPTY);
            case READ -> read();
            case UPDATE -> readThenWrite(nextSerial++);
            case MIXED -> random.nextBoolean() ? read() : readThenWrite(nextSerial++);
        };
    }

    @Override
    public Steps checks() {
        BitSet live = (BitSet) acknowledged.clone();
        live.andNot(replaced);
        return new Steps(live, this::check);
    }

    private CompletableFuture<?> write(int serial, ByteString version) {
        return store.put(keyOf(serial), values.of(serial), version).thenRun(() -> acknowledged.set(serial));
    }

    /** Reads one of the preloaded keys. */
    public CompletableFuture<?> read() {
        return store.get(keyOf(random.nextInt(preloaded))).thenAccept(found -> {
            if (found.values().isEmpty()) throw new WrongAnswerException("a stored key was not found");
        });
    }

    private CompletableFuture<?> readThenWrite(int serial) {
        return store.get(keyOf(serial)).thenCompose(found -> {
            List<Integer> seen = found.values().stream().map(values::serialOf).toList();
            // Marked before the write is sent, because one that fails may take effect all the same.
            seen.forEach(replaced::set);
            return write(serial, found.version()).thenRun(() -> seen.forEach(outdated::set));
        });
    }

    private CompletableFuture<?> check(int serial) {
        ByteString key = keyOf(serial);
        return store.get(key).thenAccept(found -> {
            boolean holds = store.keepsSiblings()
                    ? found.values().contains(values.of(serial))
                    : found.values().stream()
                            .map(values::serialOf)
                            .anyMatch(winner -> keyOf(winner).equals(key) && !outdated.get(winner));
            if (!holds)
                throw new WrongAnswerException("key %s lacks an acknowledged value".formatted(key.toStringUtf8()));
        });
    }

    private ByteString keyOf(int serial) {
        boolean ownKey = mix == Mix.INSERT || serial < preloaded;
        return ByteString.copyFromUtf8(
                Integer.toString(ownKey ? serial : new SplittableRandom(serial).nextInt(preloaded)));
    }
}
