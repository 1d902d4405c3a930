package dev.rondel.crdt;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.List;

/**
 * Running totals over the rows beneath a path, so that counting or dropping them needs no scan.
 *
 * @param children direct children only
 * @param bytes roughly the stored size of all descendants
 * @param digest the sum of the hashes of their (path, dot) pairs
 */
public record Tally(long children, long bytes, long digest) {
    static final Tally ZERO = new Tally(0, 0, 0);

    private static final int BYTES_PER_DOT = 16;
    private static final Hasher64 HASHER = Hashing.komihash5_0();

    /** What the entries of one row add to the totals of the paths above it, apart from the count of children. */
    static Tally of(Bytes path, List<Entry> entries) {
        if (entries.isEmpty()) return ZERO;
        long pathHash = path.hash64();
        long bytes = 0;
        long digest = 0;
        for (Entry entry : entries) {
            Actor actor = entry.dot().actor();
            long dotHash = HASHER.hashLongLongLongToLong(
                    actor.process(), actor.epoch(), entry.dot().counter());
            bytes += path.length() + entry.payload().length() + BYTES_PER_DOT;
            digest += HASHER.hashLongLongToLong(pathHash, dotHash);
        }
        return new Tally(0, bytes, digest);
    }

    Tally plus(Tally other) {
        return new Tally(children + other.children, bytes + other.bytes, digest + other.digest);
    }

    Tally minus(Tally other) {
        return new Tally(children - other.children, bytes - other.bytes, digest - other.digest);
    }

    Tally withChildren(long count) {
        return new Tally(count, bytes, digest);
    }

    void encode(Encoder out) {
        out.varint(children);
        if (children > 0) out.varint(bytes).fixed64(digest);
    }

    static Tally decode(Decoder in) {
        long children = in.varint();
        if (children < 0) throw new MalformedException("a count of rows is negative");
        return children == 0 ? ZERO : new Tally(children, in.varint(), in.fixed64());
    }
}
