package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.crdt.rows.RowSource;
import java.util.ArrayList;
import java.util.List;

/** All rows of one unchanging copy of a value, in pages, checked against its summary before the last is handed out. */
public final class RowStream {
    private static final int BYTES_PER_ROW = 32;

    /** The rows do not add up to their summary. Merging them would pass off the missing ones as removed. */
    public static final class LostRowsException extends RuntimeException {
        private static final long serialVersionUID = 1;

        LostRowsException() {
            super("a value's rows do not match its digest");
        }
    }

    private final RowSource rows;
    private final Summary summary;
    private Bytes position = Bytes.EMPTY;
    private long digest;
    private int deferredDrops;
    private boolean done;

    public RowStream(RowSource rows, Summary summary) {
        this.rows = rows;
        this.summary = summary;
    }

    public Summary summary() {
        return summary;
    }

    public boolean isDone() {
        return done;
    }

    public List<RawRow> next(int maxBytes) {
        List<RawRow> page = new ArrayList<>();
        long room = maxBytes;
        try (Cursor cursor = rows.scan(position, Paths.END, false)) {
            while (cursor.next()) {
                RawRow row = new RawRow(cursor.key(), cursor.value());
                if (room <= 0) {
                    position = row.key();
                    return page;
                }
                if (DeferredDrops.isDeferredDrop(row.key())) deferredDrops++;
                else
                    digest += Tally.of(row.key(), Row.decode(row.value()).entries())
                            .digest();
                page.add(row);
                room -= row.key().length() + row.value().length() + BYTES_PER_ROW;
            }
        }
        if (digest != summary.tally().digest() || deferredDrops != summary.deferredDrops())
            throw new LostRowsException();
        done = true;
        return page;
    }
}
