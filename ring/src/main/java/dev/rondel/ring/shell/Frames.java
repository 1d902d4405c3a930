package dev.rondel.ring.shell;

/**
 * What a link carries: frames, each a four-byte prefix and a payload. A message's prefix is its length. A
 * control frame's prefix is the complement of its length, and its payload is a {@link Hello}, or nothing for a
 * heartbeat.
 */
final class Frames {
    static final int PREFIX_BYTES = Integer.BYTES;
    static final int MAX_MESSAGE_BYTES = 1 << 30;
    static final int MAX_CONTROL_BYTES = 4096;

    private Frames() {}
}
