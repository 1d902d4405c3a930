package dev.rondel.ring.shell;

import dev.rondel.crdt.codec.Bytes;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/** The {@link Frames} that wait for a socket. They are copied once, a buffer at a time, as it takes them. */
final class FrameQueue {
    private record Frame(int prefix, Bytes header, Bytes body) {}

    private final ArrayDeque<Frame> frames = new ArrayDeque<>();
    private long bytes;
    /** How much of the first frame's payload is gone, or -1 while its prefix is still here. */
    private int taken = -1;

    void addMessage(Bytes header, Bytes body) {
        add(new Frame(header.length() + body.length(), header, body));
    }

    void addControl(Bytes payload) {
        add(new Frame(~payload.length(), payload, Bytes.EMPTY));
    }

    long bytes() {
        return bytes;
    }

    /** Moves as many bytes as fit. */
    void drainTo(ByteBuf out) {
        int start = out.writerIndex();
        while (!frames.isEmpty() && drainFirst(out)) {
            frames.removeFirst();
            taken = -1;
        }
        bytes -= out.writerIndex() - start;
    }

    private void add(Frame frame) {
        frames.addLast(frame);
        bytes += Frames.PREFIX_BYTES + frame.header().length() + frame.body().length();
    }

    private boolean drainFirst(ByteBuf out) {
        Frame frame = frames.getFirst();
        if (taken < 0) {
            if (!out.isWritable(Frames.PREFIX_BYTES)) return false;
            out.writeInt(frame.prefix());
            taken = 0;
        }
        return drain(frame.header(), 0, out)
                && drain(frame.body(), frame.header().length(), out);
    }

    private boolean drain(Bytes part, int partStart, ByteBuf out) {
        int from = taken - partStart;
        int left = part.length() - from;
        if (left <= 0) return true;
        int count = Math.min(left, out.writableBytes());
        ByteBuffer view = part.asBuffer();
        out.writeBytes(view.array(), view.arrayOffset() + view.position() + from, count);
        taken += count;
        return count == left;
    }
}
