package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.vnode.call.Codec;
import java.util.ArrayList;
import java.util.List;

/**
 * A page of one replica's rows.
 *
 * @param next the key up to which the page is complete
 * @param digest of the rows; 0 if there are none
 * @param floor the replica's, at the same moment
 * @param entries the rows, if they were asked for
 */
record Excerpt(Bytes next, long digest, long floor, List<Entry> entries) {
    static final Codec<Excerpt> CODEC = new Codec<>(
            (page, out) ->
                    out.bytes(page.next).fixed64(page.digest).varint(page.floor).list(page.entries, Entry::encode),
            in -> new Excerpt(in.bytes(), in.fixed64(), in.varint(), in.list(Entry::decode)));

    private static final int MAX_ROWS = 512;
    private static final int MAX_BYTES = 1 << 20;

    static Excerpt of(RowSource source, Ask.Survey survey, long floor) {
        Table table = survey.table();
        List<Entry> entries = new ArrayList<>();
        long digest = 0;
        long bytes = 0;
        try (Cursor rows = source.scan(table.row(survey.from()), table.row(survey.to()), false)) {
            for (int count = 0; rows.next(); count++) {
                Bytes key = Table.keyOf(rows.key());
                if (count == MAX_ROWS || bytes >= MAX_BYTES) return new Excerpt(key, digest, floor, entries);
                Bytes value = rows.value();
                digest = ((digest * 31 + key.hash64()) * 31 + value.hash64()) * 31 + 1;
                bytes += (long) key.length() + value.length();
                if (survey.withRows()) entries.add(new Entry(table, key, value));
            }
        }
        return new Excerpt(survey.to(), digest, floor, entries);
    }

    boolean matches(Excerpt other) {
        return digest == other.digest && next.equals(other.next);
    }
}
