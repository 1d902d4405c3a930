package dev.rondel.vnode.query;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.vnode.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a query looks for. Each result has a <em>position</em>: its row without the prefix that all the rows share, and
 * without whatever tells rows of the same result apart. Positions sort in the order of results.
 *
 * @param bucket with an empty name, in a listing of buckets
 * @param index empty unless the subject is terms
 * @param min inclusive, as is {@code max}; null for no bound
 */
public record Search(
        Subject subject,
        BucketId bucket,
        Bytes index,
        @Nullable Bytes min,
        @Nullable Bytes max,
        @Nullable TermFilter filter) {

    /** The order is part of the message format. */
    public enum Subject {
        BUCKETS,
        KEYS,
        TERMS
    }

    private static final List<Subject> SUBJECTS = List.of(Subject.values());

    public static Search buckets(Bytes type) {
        return new Search(Subject.BUCKETS, new BucketId(type, Bytes.EMPTY), Bytes.EMPTY, null, null, null);
    }

    public static Search keys(BucketId bucket) {
        return keys(bucket, null, null, null);
    }

    public static Search keys(BucketId bucket, @Nullable Bytes min, @Nullable Bytes max, @Nullable TermFilter filter) {
        return new Search(Subject.KEYS, bucket, Bytes.EMPTY, min, max, filter);
    }

    /** The bounds of an {@code _int} index are decimal text with no padding or plus sign. */
    public static Search terms(BucketId bucket, Bytes index, Bytes min, Bytes max, @Nullable TermFilter filter) {
        return new Search(Subject.TERMS, bucket, index, min, max, filter);
    }

    Bytes prefix() {
        return switch (subject) {
            case BUCKETS -> Layout.keysOfType(bucket.type());
            case KEYS -> Layout.keysOf(bucket);
            case TERMS -> Layout.termsOf(bucket, index);
        };
    }

    /** The least position that can match. */
    Bytes start() {
        return min == null ? Bytes.EMPTY : Terms.encode(index, min);
    }

    /** The least row, prefix included, above all that can match. */
    Bytes end() {
        return (max == null ? prefix() : prefix().concat(Terms.encode(index, max))).prefixEnd();
    }

    /** The row is without its prefix, here and below. */
    Bytes positionOf(Bytes row) {
        return switch (subject) {
            case BUCKETS -> row.slice(0, row.length() - withinBucket(row).length());
            case KEYS -> row.slice(0, Terms.lengthOf(row));
            case TERMS -> row;
        };
    }

    /** The least row of any later result. */
    Bytes after(Bytes position) {
        return subject == Subject.TERMS ? position.append(0) : position.prefixEnd();
    }

    Hit hitAt(Bytes position) {
        Bytes term = subject == Subject.BUCKETS ? new Decoder(position).bytes() : Terms.decode(index, position);
        return new Hit(subject == Subject.TERMS ? position.from(Terms.lengthOf(position)) : term, term);
    }

    /** The key that the row's value is stored under, which is a shard's if the value is hashed. */
    Key storedKeyOf(Bytes row) {
        return switch (subject) {
            case BUCKETS -> new Key(new BucketId(bucket.type(), new Decoder(row).bytes()), nameIn(withinBucket(row)));
            case KEYS -> new Key(bucket, nameIn(row));
            case TERMS -> new Key(bucket, row.from(Terms.lengthOf(row)));
        };
    }

    private static Bytes withinBucket(Bytes row) {
        Decoder in = new Decoder(row);
        in.bytes();
        return in.rest();
    }

    private static Bytes nameIn(Bytes row) {
        return Terms.unescape(row).concat(row.from(Terms.lengthOf(row)));
    }

    void encode(Encoder out) {
        bucket.encode(out.u8(SUBJECTS.indexOf(subject)));
        out.bytes(index).optionalBytes(min).optionalBytes(max).optionalBytes(filter == null ? null : filter.source());
    }

    static Search decode(Decoder in) {
        return new Search(
                in.oneOf(SUBJECTS),
                BucketId.decode(in),
                in.bytes(),
                in.optionalBytes(),
                in.optionalBytes(),
                filterOf(in.optionalBytes()));
    }

    private static @Nullable TermFilter filterOf(@Nullable Bytes source) {
        try {
            return source == null ? null : new TermFilter(source);
        } catch (IllegalArgumentException unusable) {
            throw new MalformedException("a term filter is wrong: " + unusable.getMessage());
        }
    }
}
