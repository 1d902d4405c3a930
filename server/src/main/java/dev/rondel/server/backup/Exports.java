package dev.rondel.server.backup;

import dev.rondel.crdt.RowStream;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.storage.DamagedException;
import dev.rondel.txn.protocol.Archive;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import dev.rondel.vnode.protocol.FailedException;
import dev.rondel.vnode.protocol.Sessions;
import dev.rondel.vnode.shard.Reckoning;
import dev.rondel.vnode.shard.ShardKeys;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads this node's data for a backup, a page at a time. */
final class Exports {
    private static final Bytes TRANSACTIONAL_ROWS = Bytes.utf8("t");
    private static final Bytes VERSION_ROWS = Bytes.utf8("tv");
    private static final int KEYS_PER_PAGE = 4096;
    private static final int BYTES_PER_ROW = 64;

    private final Site site;
    private final Values values;
    private final Sessions sessions;
    private final Stills stills;

    Exports(Site site, Values values) {
        this.site = site;
        this.values = values;
        sessions = new Sessions(site.loop());
        stills = new Stills(site.loop());
        site.loop().every(1000, sessions::tick);
        site.loop().every(1000, stills::closeIdle);
    }

    boolean holdsData() {
        boolean[] found = {false};
        for (int partition = 0; partition < site.cluster().state().ring().size() && !found[0]; partition++)
            site.store().forEachObject(partition, (_, _) -> found[0] = true);
        try (Cursor versions = site.store().scan(VERSION_ROWS, VERSION_ROWS.prefixEnd(), false)) {
            return found[0] || versions.next();
        }
    }

    /** A stale copy must not be read from one member, and then its tombstone be reaped before the next is read. */
    private void admit() {
        if (site.fence().isBehind()) throw FailedException.unavailable("it is checking data restored from an old copy");
        values.remains().hold();
    }

    Page more(long session) {
        admit();
        return sessions.resume(session, Page.class);
    }

    /** Each item is an {@link Entry.Name}. A shard is listed as its whole value, with no hash. */
    Page list(int partition) {
        admit();
        Deque<Bytes> keys = new ArrayDeque<>();
        site.store().forEachObject(partition, (key, hash) -> {
            ValueId id = site.idOf(key);

            Entry.Name name = id != null && ShardKeys.isHashed(id.props())
                    ? new Entry.Name(ShardKeys.parentOf(key, id.props()), 0)
                    : new Entry.Name(key, hash);
            keys.add(Step.encoded(name::encode));
        });
        return sessions.start(site.store().snapshot(), _ -> reader(keys::isEmpty, keys::pop));
    }

    /** The pieces of as many of the first keys as fill a page. A key that has gone gives an empty copy. */
    Page read(List<Bytes> keys) {
        admit();
        Deque<LocalValue> opened = new ArrayDeque<>();
        long bytes = 0;
        for (Iterator<Bytes> rest = keys.iterator(); rest.hasNext() && bytes < Page.BYTES; ) {
            ValueId id = idOf(rest.next());
            opened.add(discardingDamage(id, () -> values.openUndamaged(id)));
            bytes += opened.getLast().summary().tally().bytes();
        }
        return sessions.start(
                site.store().snapshot(), snapshot -> reader(opened::isEmpty, new Pieces(opened, snapshot)));
    }

    /** Keeps this node's shards of a hashed value as they are now, for {@link #readStill}. */
    Outline freeze(long backup, Bytes key) {
        admit();
        ValueId parent = idOf(key);
        if (!ShardKeys.isHashed(parent.props())) throw FailedException.unavailable("the value has no shards");
        List<LocalValue> shards = new ArrayList<>();
        Reckoning reckoning = Reckoning.NONE;
        for (int number = 0; number < parent.props().shards(); number++) {
            ValueId id = ShardKeys.shard(site, parent, number);
            LocalValue shard = discardingDamage(id, () -> values.openUndamaged(id));
            if (shard.summary().context().isEmpty()) continue;
            shards.add(shard);
            reckoning = reckoning.plus(discardingDamage(id, () -> Reckoning.of(shard, site.store())));
        }
        stills.keep(backup, new Stills.Still(shards, site.store().snapshot()));
        return new Outline(
                shards.stream()
                        .map(shard ->
                                new Entry.Name(shard.id().key(), shard.summary().hash()))
                        .toList(),
                reckoning);
    }

    void renewStill(long backup) {
        stills.renew(backup);
    }

    /** The pieces of the frozen shards that have these keys. The others are let go. */
    Page readStill(long backup, List<Bytes> keys) {
        Stills.Still still = stills.take(backup);
        Deque<LocalValue> wanted = new ArrayDeque<>(still.shards());
        wanted.removeIf(shard -> !keys.contains(shard.id().key()));
        return sessions.start(still.rows(), snapshot -> reader(wanted::isEmpty, new Pieces(wanted, snapshot)));
    }

    private ValueId idOf(Bytes key) {
        ValueId id = site.idOf(key);
        if (id == null) throw FailedException.unavailable("it does not know the bucket type of a key");
        return id;
    }

    Page versions(long time) {
        return sessions.start(site.store().snapshot(), snapshot -> {
            Bytes[] position = {TRANSACTIONAL_ROWS};
            BooleanSupplier isDone = () -> !position[0].startsWith(TRANSACTIONAL_ROWS);
            return new Sessions.Reader<>(isDone, session -> {
                Window window = Window.from(snapshot, position[0]);
                position[0] = window.end();
                List<Bytes> records = new ArrayList<>();
                Archive.export(window, time, records::add);
                return new Page(records, isDone.getAsBoolean() ? Sessions.NONE : session);
            });
        });
    }

    private static Sessions.Reader<Page> reader(BooleanSupplier isDone, Supplier<Bytes> next) {
        return new Sessions.Reader<>(isDone, session -> {
            List<Bytes> items = new ArrayList<>();
            for (long bytes = 0; !isDone.getAsBoolean() && bytes < Page.BYTES && items.size() < KEYS_PER_PAGE; ) {
                items.add(next.get());
                bytes += items.getLast().length();
            }
            return new Page(items, isDone.getAsBoolean() ? Sessions.NONE : session);
        });
    }

    private <T> T discardingDamage(ValueId id, Supplier<T> read) {
        try {
            return read.get();
        } catch (DamagedException | RowStream.LostRowsException damage) {
            values.discard(id, damage);
            throw damage;
        }
    }

    /** Cuts the values into pieces, and takes each off the queue with its last. */
    private final class Pieces implements Supplier<Bytes> {
        private final Deque<LocalValue> queue;
        private final RowSource snapshot;
        private @Nullable RowStream started;

        Pieces(Deque<LocalValue> queue, RowSource snapshot) {
            this.queue = queue;
            this.snapshot = snapshot;
        }

        @Override
        public Bytes get() {
            LocalValue value = queue.element();
            if (value.isEmbedded()) return new Piece(queue.pop().id().key(), true, true, value.copy()).encode();
            boolean isFirst = started == null;
            RowStream rows = started != null ? started : new RowStream(value.rowsIn(snapshot), value.summary());
            Encoder run = new Encoder();
            for (RawRow row : discardingDamage(value.id(), () -> rows.next(Page.BYTES))) row.encode(run);
            started = rows.isDone() ? null : rows;
            if (rows.isDone()) queue.pop();
            return new Piece(value.id().key(), isFirst, rows.isDone(), new Copy(value.summary(), run.toBytes()))
                    .encode();
        }
    }

    /** A page's worth of the transactional rows. */
    private record Window(RowSource rows, Bytes start, Bytes end) implements RowSource {
        static Window from(RowSource rows, Bytes start) {
            try (Cursor cursor = rows.scan(start, TRANSACTIONAL_ROWS.prefixEnd(), false)) {
                for (long bytes = 0; cursor.next(); bytes += cursor.value().length() + BYTES_PER_ROW) {
                    if (bytes >= Page.BYTES) return new Window(rows, start, cursor.key());
                }
            }
            return new Window(rows, start, TRANSACTIONAL_ROWS.prefixEnd());
        }

        @Override
        public @Nullable Bytes row(Bytes key) {
            return rows.row(key);
        }

        @Override
        public Cursor scan(Bytes from, Bytes to, boolean reverse) {
            Bytes first = Bytes.max(from, start);
            return rows.scan(first, Bytes.max(first, Bytes.min(to, end)), reverse);
        }
    }
}
