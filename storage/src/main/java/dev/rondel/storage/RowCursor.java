package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/** A bounded RocksDB iterator. */
final class RowCursor implements Cursor {
    /** Told when a cursor fails or closes. */
    interface Owner {
        RuntimeException failed(RocksDBException cause);

        void closed(RowCursor cursor);
    }

    private final Owner owner;
    private final ReadOptions options;
    private final Slice lower;
    private final Slice upper;
    private final RocksIterator iterator;
    private final boolean reverse;
    private boolean started;
    private boolean ended;
    private boolean closed;
    private @Nullable Bytes key;

    /** Takes over the options. */
    RowCursor(Owner owner, RocksDB db, ReadOptions options, Bytes from, Bytes to, boolean reverse) {
        this.owner = owner;
        this.options = options;
        this.reverse = reverse;
        lower = new Slice(Rows.stored(from));
        upper = new Slice(Rows.stored(to));
        iterator = db.newIterator(options.setIterateLowerBound(lower).setIterateUpperBound(upper));
        ended = from.compareTo(to) >= 0;
    }

    @Override
    public boolean next() {
        try {
            return advance();
        } catch (RocksDBException e) {
            throw owner.failed(e);
        }
    }

    boolean advance() throws RocksDBException {
        requireOpen();
        key = null;
        if (ended) return false;
        if (started && reverse) iterator.prev();
        else if (started) iterator.next();
        else if (reverse) iterator.seekToLast();
        else iterator.seekToFirst();
        started = true;
        ended = !iterator.isValid();
        if (ended) iterator.status();
        else key = Bytes.wrap(iterator.key()).from(1);
        return !ended;
    }

    @Override
    public Bytes key() {
        if (key == null) throw new IllegalStateException("the cursor is not at a row");
        return key;
    }

    @Override
    public Bytes value() {
        requireOpen();
        if (key == null) throw new IllegalStateException("the cursor is not at a row");
        return Bytes.wrap(iterator.value());
    }

    private void requireOpen() {
        if (closed) throw new ClosedRowsException();
    }

    @Override
    public void close() {
        if (closed) return;
        closed = true;
        iterator.close();
        options.close();
        lower.close();
        upper.close();
        owner.closed(this);
    }
}
