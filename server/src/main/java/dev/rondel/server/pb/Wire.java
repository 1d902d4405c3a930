package dev.rondel.server.pb;

import com.google.protobuf.ByteOutput;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.rondel.config.BucketId;
import dev.rondel.config.Quorum;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.pb.Quorums;
import dev.rondel.vnode.Key;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Turns the plain fields of messages into the service's terms and back. Bytes are shared, not copied. */
final class Wire {
    private Wire() {}

    static ByteString string(Bytes bytes) {
        return UnsafeByteOperations.unsafeWrap(bytes.asBuffer());
    }

    static Bytes bytes(ByteString string) {
        if (string.isEmpty()) return Bytes.EMPTY;
        Sharer sharer = new Sharer();
        try {
            UnsafeByteOperations.unsafeWriteTo(string, sharer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return sharer.shared;
    }

    static @Nullable Bytes bytes(boolean present, ByteString string) {
        return present ? bytes(string) : null;
    }

    static BucketId bucket(boolean hasType, ByteString type, ByteString name) {
        return new BucketId(hasType ? bytes(type) : BucketId.DEFAULT_TYPE, bytes(name));
    }

    static Key key(boolean hasType, ByteString type, ByteString bucket, ByteString name) {
        return new Key(bucket(hasType, type, bucket), bytes(name));
    }

    /** Null if the bucket's is meant. */
    static @Nullable Quorum quorum(boolean present, int value) {
        if (!present) return null;
        return switch (value) {
            case Quorums.DEFAULT -> null;
            case Quorums.ONE -> Quorum.ONE;
            case Quorums.QUORUM -> Quorum.QUORUM;
            case Quorums.ALL -> Quorum.ALL;
            default -> Quorum.of(value < 0 ? Integer.MAX_VALUE : value);
        };
    }

    static @Nullable Boolean flag(boolean present, boolean value) {
        return present ? value : null;
    }

    static @Nullable Long unsigned(boolean present, int value) {
        return present ? Integer.toUnsignedLong(value) : null;
    }

    /** Protobuf shows the array behind a string only to an output, by a lazy write. */
    private static final class Sharer extends ByteOutput {
        Bytes shared = Bytes.EMPTY;

        @Override
        public void writeLazy(byte[] array, int offset, int length) {
            Bytes piece = Bytes.wrap(array, offset, length);
            shared = shared.isEmpty() ? piece : shared.concat(piece);
        }

        @Override
        public void writeLazy(ByteBuffer buffer) {
            write(buffer);
        }

        @Override
        public void write(byte value) {
            shared = shared.append(value);
        }

        @Override
        public void write(byte[] array, int offset, int length) {
            write(ByteBuffer.wrap(array, offset, length));
        }

        @Override
        public void write(ByteBuffer buffer) {
            byte[] copy = new byte[buffer.remaining()];
            buffer.get(copy);
            writeLazy(copy, 0, copy.length);
        }
    }
}
