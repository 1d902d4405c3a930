package dev.rondel.txn;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;

/** Names a transaction: a version 7 UUID (RFC 9562), which starts with the millisecond it was made in. */
public record TxnId(long high, long low) implements Comparable<TxnId> {
    private static final Pattern FORM = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final int BYTES = 16;
    private static final int TIME_SHIFT = 16;
    private static final long VERSION_MASK = 0xf000;
    private static final long VERSION_7 = 0x7000;

    public static TxnId random(long nowMicros, RandomGenerator random) {
        long high = lowestAt(nowMicros).high | VERSION_7 | random.nextInt(1 << 12);
        return new TxnId(high, Long.MIN_VALUE | random.nextLong() >>> 2);
    }

    /** A bound below every id of the time's millisecond. */
    public static TxnId lowestAt(long timeMicros) {
        return new TxnId((timeMicros / 1000) << TIME_SHIFT, 0);
    }

    /** Reads a client's id, or throws {@link IllegalArgumentException} with the cause. */
    public static TxnId parse(String text) {
        if (!FORM.matcher(text).matches()) throw notAnId();
        UUID uuid = UUID.fromString(text);
        return checked(new TxnId(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits()));
    }

    /** Reads a client's id from its 16 bytes, or throws {@link IllegalArgumentException} with the cause. */
    public static TxnId of(Bytes bytes) {
        if (bytes.length() != BYTES) throw notAnId();
        return checked(decode(new Decoder(bytes)));
    }

    public static TxnId decode(Decoder in) {
        return new TxnId(in.fixed64(), in.fixed64());
    }

    public void encode(Encoder out) {
        out.fixed64(high).fixed64(low);
    }

    public Bytes toBytes() {
        return new Encoder(BYTES).fixed64(high).fixed64(low).toBytes();
    }

    public long timeMicros() {
        return (high >>> TIME_SHIFT) * 1000;
    }

    @Override
    public int compareTo(TxnId other) {
        return high != other.high ? Long.compareUnsigned(high, other.high) : Long.compareUnsigned(low, other.low);
    }

    @Override
    public String toString() {
        return new UUID(high, low).toString();
    }

    private static TxnId checked(TxnId id) {
        if ((id.high & VERSION_MASK) != VERSION_7) throw notAnId();
        return id;
    }

    private static IllegalArgumentException notAnId() {
        return new IllegalArgumentException("a transaction id must be a version 7 UUID");
    }
}
