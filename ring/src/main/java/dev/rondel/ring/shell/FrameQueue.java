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
        ByteBuffer room = out.nioBuffer(out.writerIndex(), out.writableBytes());
        while (!frames.isEmpty() && drainFirst(room)) {
            frames.removeFirst();
            taken = -1;
        }
        out.writerIndex(out.writerIndex() + room.position());
        bytes -= room.position();
    }

    private void add(Frame frame) {
        frames.addLast(frame);
        bytes += Frames.PREFIX_BYTES + frame.header().length() + frame.body().length();
    }

    private boolean drainFirst(ByteBuffer out) {
        Frame frame = frames.getFirst();
        if (taken < 0) {
            if (out.remaining() < Frames.PREFIX_BYTES) return false;
            out.putInt(frame.prefix());
            taken = 0;
        }
        return drain(frame.header(), 0, out)
                && drain(frame.body(), frame.header().length(), out);
    }

    private boolean drain(Bytes part, int partStart, ByteBuffer out) {
        int from = taken - partStart;
        if (from < part.length()) taken = partStart + part.copyTo(out, from);
        return taken - partStart >= part.length();
    }
}
