package dev.rondel.ring.shell;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.MalformedException;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts a connection's input into {@link Frames}, each in an array of its own. */
final class FrameReader {
    interface Listener {
        boolean acceptsMessages();

        void message(Bytes payload);

        void control(Bytes payload);
    }

    // A longer frame's array grows as its bytes come, so that a garbled length cannot exhaust the heap.
    private static final int FIRST_ARRAY_BYTES = 1 << 20;
    private static final int GROWTH = 8;

    private final Listener listener;
    private int prefix;
    private int prefixBytes;
    private byte @Nullable [] payload;
    private int filled;

    FrameReader(Listener listener) {
        this.listener = listener;
    }

    void read(ByteBuf input) {
        ByteBuffer in = input.nioBuffer();
        while (readPrefix(in)) {
            Bytes frame = readPayload(in, prefix < 0 ? ~prefix : prefix);
            if (frame == null) return;
            prefixBytes = 0;
            if (prefix < 0) listener.control(frame);
            else listener.message(frame);
        }
    }

    private boolean readPrefix(ByteBuffer in) {
        for (; prefixBytes < Frames.PREFIX_BYTES; prefixBytes++) {
            if (!in.hasRemaining()) return false;
            prefix = prefix << 8 | Byte.toUnsignedInt(in.get());
        }
        if (prefix >= 0 && !listener.acceptsMessages()) throw new MalformedException("it sent no handshake");
        if (prefix > Frames.MAX_MESSAGE_BYTES || ~prefix > Frames.MAX_CONTROL_BYTES) {
            throw new MalformedException("it sent a frame that is too long");
        }
        return true;
    }

    private @Nullable Bytes readPayload(ByteBuffer in, int length) {
        byte[] array = payload == null ? new byte[Math.min(length, FIRST_ARRAY_BYTES)] : payload;
        while (filled < length && in.hasRemaining()) {
            if (filled == array.length) array = Arrays.copyOf(array, (int) Math.min(length, (long) filled * GROWTH));
            int count = Math.min(array.length - filled, in.remaining());
            in.get(array, filled, count);
            filled += count;
        }
        if (filled < length) {
            payload = array;
            return null;
        }
        payload = null;
        filled = 0;
        return Bytes.wrap(array);
    }
}
