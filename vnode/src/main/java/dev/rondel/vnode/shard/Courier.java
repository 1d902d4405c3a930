package dev.rondel.vnode.shard;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Annex;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Dot;
import dev.rondel.crdt.Effect;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.ring.NodeId;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.Replicas;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Finishes spanning updates and clears up after them, with no traffic needed to start it. It visits this node's shards
 * that hold {@link Parcel}s, delivers those that are still needed, and drops those that a majority of their shard's
 * primaries hold durably. From there on a part is an ordinary write, which hints and anti-entropy take to the rest.
 */
final class Courier {
    /** Starts the ordered store's keys that list the shards with parcels. */
    private static final Bytes LISTED = Bytes.utf8("x");

    private static final int MAX_VISITS = 64;
    private static final int STEP_BYTES = 1 << 20;
    private static final int BYTES_PER_PARCEL = 512;
    private static final long TIMEOUT_MILLIS = 10_000;
    /** The first reachable primary visits on every pass; the others only now and then, in case it lacks the parcels. */
    private static final int PASSES_PER_BACKUP_VISIT = 8;

    private final Sharding sharding;
    private final Site site;
    private final Replicas replicas;
    private final Set<Bytes> visiting = new HashSet<>();
    private Bytes position = LISTED;
    /** Spares a node that holds no parcels from scanning for them, which waits for the store's latest rows. */
    private boolean mayHaveAny = true;

    Courier(Sharding sharding) {
        this.sharding = sharding;
        site = sharding.site();
        replicas = sharding.replicas();
    }

    /** Lists a shard that holds parcels, in the batch that stores it. */
    void list(ValueId id, RowSource rows, Batch batch) {
        if (!ShardKeys.isHashed(id.props()) || Parcel.ANNEX.isEmpty(rows)) return;
        batch.putRow(LISTED.concat(id.key()), Bytes.EMPTY);
        mayHaveAny = true;
    }

    void tick() {
        if (!mayHaveAny) return;
        if (!position.startsWith(LISTED)) position = LISTED;
        goOn();
    }

    private void goOn() {
        boolean isNewPass = position.equals(LISTED);
        List<Bytes> keys = new ArrayList<>();
        try (Cursor cursor = site.store().scan(position, LISTED.prefixEnd(), false)) {
            while (visiting.size() + keys.size() < MAX_VISITS) {
                position = cursor.next() ? cursor.key().append(0) : LISTED.prefixEnd();
                if (!position.startsWith(LISTED)) break;
                if (!visiting.contains(cursor.key().from(LISTED.length())))
                    keys.add(cursor.key().from(LISTED.length()));
            }
        }
        visiting.addAll(keys);
        if (isNewPass && visiting.isEmpty()) mayHaveAny = false;
        for (Bytes key : keys) visit(key, Bytes.EMPTY);
    }

    /** Takes a bounded run of parcels, from a name on. One that fails is left for the next pass. */
    private void visit(Bytes key, Bytes from) {
        replicas.serve(key, id -> new Step(id, from), Reply.of(Step::start, failure -> leave(key)));
    }

    private void leave(Bytes key) {
        visiting.remove(key);
        if (visiting.isEmpty() && position.startsWith(LISTED)) site.loop().execute(this::goOn);
    }

    private boolean isOurTurn(ValueId id) {
        List<NodeId> reachable =
                site.primaries(id).stream().filter(site.cluster()::isReachable).toList();
        int place = reachable.indexOf(site.self());
        return place == 0 || (place > 0 && site.loop().random().nextInt(PASSES_PER_BACKUP_VISIT) == 0);
    }

    private void askPrimaries(ValueId shard, Consumer<Holders> then) {
        List<NodeId> primaries = site.primaries(shard);
        Gather.<NodeId, CausalContext>some(
                primaries,
                (node, held) ->
                        sharding.calls().call(node, shard.partition(), new ShardRequest.Holds(shard.key()), held),
                (held, failure) -> then.accept(new Holders(held.values(), primaries.size() / 2 + 1)));
    }

    /** What those of a shard's primaries that answered hold durably. */
    private record Holders(Collection<CausalContext> contexts, int majority) {
        long count(Dot dot) {
            return contexts.stream().filter(context -> context.contains(dot)).count();
        }

        boolean isSafe(Dot dot) {
            return count(dot) >= majority;
        }
    }

    private final class Step {
        private final ValueId home;
        private final List<Annex.Note> notes = new ArrayList<>();
        private long room = STEP_BYTES;

        Step(ValueId home, Bytes from) {
            this.home = home;
            RowSource rows = replicas.values().open(home).rowsIn(site.store());
            if (Parcel.ANNEX.isEmpty(rows)) {
                Batch batch = new Batch();
                batch.deleteRow(LISTED.concat(home.key()));
                site.store().write(batch);
            } else if (!from.isEmpty() || isOurTurn(home)) {
                Parcel.ANNEX.scan(rows, from, note -> {
                    notes.add(note);
                    room -= note.payload().length() + BYTES_PER_PARCEL;
                    return room > 0;
                });
            }
        }

        /** Parts wait until their home is safe, or losing one disk could leave them without the rest of the update. */
        void start() {
            if (notes.isEmpty()) next();
            else
                askPrimaries(
                        home,
                        ofHome -> run(notes.stream()
                                .filter(note -> ofHome.isSafe(note.dot()))
                                .toList()));
        }

        private void run(List<Annex.Note> committed) {
            Map<Integer, List<Annex.Note>> byShard = committed.stream()
                    .collect(Collectors.groupingBy(note -> Parcel.of(note).shard(), TreeMap::new, Collectors.toList()));
            List<Effect> drops = new ArrayList<>(byShard.getOrDefault(ShardKeys.numberOf(home), List.of()).stream()
                    .map(Parcel.ANNEX::drop)
                    .toList());
            byShard.remove(ShardKeys.numberOf(home));
            Gather.<Integer, Done>some(
                    byShard.keySet(),
                    (shard, done) -> settle(
                            ShardKeys.sibling(site, home, shard), requireNonNull(byShard.get(shard)), drops, done),
                    (settled, failure) -> {
                        if (drops.isEmpty()) next();
                        else
                            replicas.amend(home.key(), drops, quorum(1), Reply.of(dropped -> next(), failed -> next()));
                    });
        }

        private void settle(ValueId shard, List<Annex.Note> parcels, List<Effect> drops, Reply<Done> done) {
            askPrimaries(shard, holders -> {
                List<Bytes> needed = new ArrayList<>();
                for (Annex.Note note : parcels) {
                    Dot dot = Parcel.of(note).dot();
                    if (holders.isSafe(dot)) drops.add(Parcel.ANNEX.drop(note));
                    else if (holders.count(dot) < holders.contexts.size()) needed.add(note.payload());
                }
                Gather.<Bytes, CausalContext>some(
                        needed,
                        (delta, stored) -> replicas.deliver(shard, delta, quorum(holders.majority), stored),
                        (stored, undelivered) -> done.ok(Done.DONE));
            });
        }

        private WriteOptions quorum(int w) {
            int n = home.props().nVal();
            return new WriteOptions(n, n, w, w, 0, 0, true, TIMEOUT_MILLIS);
        }

        private void next() {
            if (room > 0) leave(home.key());
            else visit(home.key(), notes.getLast().name().append(0));
        }
    }
}
