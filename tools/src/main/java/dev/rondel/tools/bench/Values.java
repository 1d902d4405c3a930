package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/** Incompressible values that follow from their serial numbers, so that checking one needs no copy of it. */
final class Values {
    static final int MIN_SIZE = Integer.BYTES;
    private static final int OFFSETS = 1 << 20;

    private final int size;
    private final byte[] noise;

    Values(int size) {
        this.size = size;
        this.noise = new byte[size + OFFSETS];
        new SplittableRandom(size).nextBytes(noise);
    }

    ByteString of(int serial) {
        ByteBuffer value = ByteBuffer.allocate(size).putInt(serial);
        value.put(noise, new SplittableRandom(serial).nextInt(OFFSETS), size - MIN_SIZE);
        return UnsafeByteOperations.unsafeWrap(value.array());
    }

    /** The serial number that {@code value} was made from. */
    int serialOf(ByteString value) {
        int serial = value.size() == size ? value.asReadOnlyByteBuffer().getInt() : -1;
        if (serial < 0 || !value.equals(of(serial)))
            throw new WrongAnswerException("read a value that was never written");
        return serial;
    }
}
