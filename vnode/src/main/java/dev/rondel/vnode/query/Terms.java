package dev.rondel.vnode.query;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import java.nio.ByteBuffer;

/** Writes terms so that their bytes sort as the terms do, whatever follows them. */
final class Terms {
    private static final Bytes INTEGER_SUFFIX = Bytes.utf8("_int");
    private static final Bytes MINUS = Bytes.utf8("-");

    private Terms() {}

    static boolean isInteger(Bytes index) {
        int start = index.length() - INTEGER_SUFFIX.length();
        return start >= 0 && index.from(start).equals(INTEGER_SUFFIX);
    }

    /** An integer must be decimal text with no padding or plus sign. */
    static Bytes encode(Bytes index, Bytes term) {
        Encoder out = new Encoder(term.length() + Long.BYTES * 2);
        escape(isInteger(index) ? sortable(term) : term, out);
        return out.toBytes();
    }

    /** The term that the bytes start with. */
    static Bytes decode(Bytes index, Bytes encoded) {
        Bytes term = unescape(encoded);
        return isInteger(index) ? decimal(term) : term;
    }

    /** A zero becomes 0 1, and 0 0 marks the end. */
    static void escape(Bytes term, Encoder out) {
        int start = 0;
        for (int i = 0; i < term.length(); i++) {
            if (term.at(i) != 0) continue;
            out.raw(term.slice(start, i + 1)).u8(1);
            start = i + 1;
        }
        out.raw(term.from(start)).u8(0).u8(0);
    }

    static Bytes unescape(Bytes encoded) {
        int end = lengthOf(encoded) - 2;
        byte[] term = new byte[end];
        int length = 0;
        for (int i = 0; i < end; i += encoded.at(i) == 0 ? 2 : 1) term[length++] = (byte) encoded.at(i);
        return Bytes.wrap(term, 0, length);
    }

    /** How many of the bytes belong to the term that they start with. */
    static int lengthOf(Bytes encoded) {
        int at = 0;
        while (encoded.at(at) != 0 || encoded.at(at + 1) != 0) at++;
        return at + 2;
    }

    /** The count of digits under a set top bit, then the digits; all of it inverted if the number is negative. */
    private static Bytes sortable(Bytes decimal) {
        boolean isNegative = decimal.startsWith(MINUS);
        Bytes digits = isNegative ? decimal.from(1) : decimal;
        Bytes magnitude = Bytes.wrap(ByteBuffer.allocate(Integer.BYTES + digits.length())
                .putInt(Integer.MIN_VALUE | digits.length())
                .put(digits.asBuffer())
                .array());
        return isNegative ? inverted(magnitude) : magnitude;
    }

    private static Bytes decimal(Bytes sortable) {
        Bytes digits = sortable.from(Integer.BYTES);
        return sortable.at(0) <= Byte.MAX_VALUE ? MINUS.concat(inverted(digits)) : digits;
    }

    private static Bytes inverted(Bytes bytes) {
        byte[] inverted = bytes.toArray();
        for (int i = 0; i < inverted.length; i++) inverted[i] = (byte) ~inverted[i];
        return Bytes.wrap(inverted);
    }
}
