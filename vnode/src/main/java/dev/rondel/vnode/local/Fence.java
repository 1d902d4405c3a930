package dev.rondel.vnode.local;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Loop;
import dev.rondel.storage.Batch;
import dev.rondel.storage.Store;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Where this node stands in the numbered rounds of reaping, and so which work and which data are too old to trust.
 * Once a tombstone has gone, nothing else tells an update that it deleted from a new one.
 */
public final class Fence {
    private static final int FORMAT = 1;
    private static final int SLOTS = 1 << 14;
    private static final int MAX_UNHEARD = 64;
    private static final Bytes SUSPECT = Bytes.EMPTY.append(FORMAT);

    private final Cluster cluster;
    private final Note note;
    private final Note suspicion;
    private final long process;

    /** By key hash, the last round that named such a key. Sharing a slot costs a write a round trip at worst. */
    private final long[] fencedAt = new long[SLOTS];

    /** The runs of this node that no peer is known to have met. None of their updates can have been reaped. */
    private final Deque<Long> unheard = new ArrayDeque<>();

    private final Set<Bytes> underRepair = new HashSet<>();
    private final Set<Bytes> onLoan = new HashSet<>();
    private final Set<Bytes> undisturbed = new HashSet<>();

    /** The cluster whose rounds these are; 0 for a new disk. */
    private long clusterId;

    /** The last round that this disk took part in. */
    private long joined;

    /** The last round known to have removed anything. */
    private long finished;

    /** The highest round heard of. */
    private long current;

    /** Whether the disk has been sifted, and has joined no round since. */
    private boolean isRestored;
    /** Whether damage may have undone some of this disk's reaping, and it has not been sifted since. */
    private boolean isSuspect;

    public Fence(Loop loop, Cluster cluster, Store store) {
        this.cluster = cluster;
        note = new Note(store, "rounds");
        suspicion = new Note(store, "suspect");
        process = loop.random().nextLong();
        Bytes saved = note.read();
        if (saved != null) {
            Decoder in = new Decoder(saved);
            in.format("the note of rounds", FORMAT);
            clusterId = in.fixed64();
            joined = in.varint();
            finished = in.varint();
            isRestored = in.bool();
            unheard.addAll(in.list(Decoder::fixed64));
        }
        current = Math.max(joined, finished);
        Arrays.fill(fencedAt, current);
        if (unheard.size() == MAX_UNHEARD) unheard.pop();
        unheard.add(process);
        save(isDurable -> {});
        isSuspect = SUSPECT.equals(suspicion.read());
        // A key whose tombstone and removal were both lost is back at an older record, with nothing left to delete it.
        if (store.damageCount() > 0 && joined > 0 && cluster.state().members().size() > 1) suspect(true);
    }

    private void suspect(boolean now) {
        isSuspect = now;
        suspicion.write(now ? SUSPECT : Bytes.EMPTY, new Batch(), isDurable -> {});
    }

    /** Names this run of the node in its actors. */
    long process() {
        return process;
    }

    /** What work that begins now is stamped with. */
    public long round() {
        return current;
    }

    /** Whether a delta made in that round is certainly none of those that a reaped tombstone covered. */
    public boolean admits(Bytes key, long round) {
        return round >= fencedAt[slot(key)];
    }

    public boolean hasReaped() {
        return finished > 0;
    }

    /** Whether the disk may hold keys that have been reaped. Its values must be sifted before any is used. */
    public boolean isBehind() {
        return isOldCopy() || isSuspect;
    }

    /** Whether the disk missed a round, as only an old copy can have. */
    public boolean isOldCopy() {
        return joined < finished;
    }

    /** An old copy may lack what another old copy holds, so its lacking a key does not show that the key was reaped. */
    public boolean mayVouch() {
        return !isBehind() && !isRestored;
    }

    public boolean isUnheard(Actor actor) {
        return unheard.contains(actor.process());
    }

    /** Heads every request and answer, so that an old disk learns what it is before it can pass anything on. */
    public Encoder show(Encoder out) {
        return out.varint(current).varint(finished);
    }

    /** Takes in what a peer's {@link #show} wrote. */
    public void hear(Decoder in) {
        long theirRound = in.varint();
        long theirFinished = in.varint();
        boolean hasNews = adopt(theirRound) || theirFinished > finished;
        current = Math.max(current, theirRound);
        finished = Math.max(finished, theirFinished);
        if (!isBehind() && !unheard.isEmpty()) {
            unheard.clear();
            hasNews = true;
        }
        if (hasNews) save(isDurable -> {});
    }

    /** A disk that is new to the cluster holds nothing that earlier rounds reaped. */
    private boolean adopt(long round) {
        if (clusterId == cluster.state().clusterId()) return false;
        clusterId = cluster.state().clusterId();
        joined = round;
        current = round;
        finished = 0;
        Arrays.fill(fencedAt, round);
        return true;
    }

    /** Joins a round unless it has joined that one or a later: fences off the keys' older deltas, and watches for repairs. */
    public void join(long round, List<Bytes> keys, Consumer<Boolean> whenSettled) {
        adopt(0);
        if (round <= joined || isBehind()) {
            whenSettled.accept(false);
            return;
        }
        joined = round;
        isRestored = false;
        current = Math.max(current, round);
        unheard.clear();
        undisturbed.clear();
        for (Bytes key : keys) {
            fencedAt[slot(key)] = round;
            if (!underRepair.contains(key) && !onLoan.contains(key)) undisturbed.add(key);
        }
        save(whenSettled);
    }

    /** Whether the key has been in this round, and out of repair, ever since {@link #join}. */
    public boolean isUndisturbed(Bytes key, long round) {
        return round == joined && undisturbed.contains(key);
    }

    /** Records, ahead of any removal, that every member has confirmed the round. */
    public void finish(long round, Consumer<Boolean> whenSettled) {
        finished = Math.max(finished, round);
        save(whenSettled);
    }

    /** Says that nothing which a missed round reaped is left on the disk. */
    public void sifted() {
        joined = Math.max(joined, finished);
        isRestored = true;
        if (isSuspect) suspect(false);
        Arrays.fill(fencedAt, current);
        save(isDurable -> {});
    }

    /** Keeps the key out of the rounds joined from now on, as a draft of it is under way that carries an earlier one. */
    public void loanBegins(Bytes key) {
        onLoan.add(key);
    }

    public void loanEnds(Bytes key) {
        onLoan.remove(key);
    }

    public void repairBegins(Bytes key) {
        underRepair.add(key);
        undisturbed.remove(key);
    }

    public void repairEnds(Bytes key) {
        underRepair.remove(key);
    }

    private void save(Consumer<Boolean> whenSettled) {
        Encoder out = new Encoder()
                .u8(FORMAT)
                .fixed64(clusterId)
                .varint(joined)
                .varint(finished)
                .bool(isRestored);
        note.write(out.list(unheard, (run, to) -> to.fixed64(run)).toBytes(), new Batch(), whenSettled);
    }

    private static int slot(Bytes key) {
        return (int) key.hash64() & (SLOTS - 1);
    }
}
