package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.math.BigInteger;
import java.util.List;

/** The payloads of counters, registers and flags, and how concurrent ones are read as a single value. */
final class Leaves {
    static final Bytes ENABLED = Bytes.EMPTY.append(1);

    private Leaves() {}

    /** The row's value as an {@link Element} carries it. */
    static Bytes read(Kind kind, List<Entry> entries) {
        return switch (kind) {
            case COUNTER -> number(counter(entries));
            case REGISTER -> highestPayload(entries).from(Long.BYTES);
            case FLAG -> highestPayload(entries);
            default -> Bytes.EMPTY;
        };
    }

    /** Each payload is an actor's running total. An older one lingers while the delta that drops it is under way. */
    static BigInteger counter(List<Entry> entries) {
        BigInteger sum = BigInteger.ZERO;
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            boolean isLatest = i + 1 == entries.size()
                    || !entries.get(i + 1).dot().actor().equals(entry.dot().actor());
            if (isLatest) sum = sum.add(number(entry.payload()));
        }
        return sum;
    }

    /** The actor's part of a {@link #counter}. */
    static BigInteger totalOf(Actor actor, List<Entry> entries) {
        for (int i = entries.size() - 1; i >= 0; i--) {
            if (entries.get(i).dot().actor().equals(actor))
                return number(entries.get(i).payload());
        }
        return BigInteger.ZERO;
    }

    static BigInteger number(Bytes payload) {
        if (payload.isEmpty()) throw new MalformedException("a number has no digits");
        return new BigInteger(payload.toArray());
    }

    static Bytes number(BigInteger number) {
        return Bytes.wrap(number.toByteArray());
    }

    /** A time stamp and then the value, so the highest payload wins. It outranks all that it replaces, whatever the clock says. */
    static Bytes registerAfter(List<Entry> replaced, long nowMicros, Bytes value) {
        long latest = replaced.isEmpty() ? 0 : new Decoder(highestPayload(replaced)).fixed64();
        return new Encoder(Long.BYTES + value.length())
                .fixed64(Math.max(nowMicros, latest + 1))
                .raw(value)
                .toBytes();
    }

    private static Bytes highestPayload(List<Entry> entries) {
        Bytes highest = Bytes.EMPTY;
        for (Entry entry : entries) highest = Bytes.max(highest, entry.payload());
        return highest;
    }
}
