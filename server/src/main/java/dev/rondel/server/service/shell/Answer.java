package dev.rondel.server.service.shell;

import io.netty.channel.ChannelHandlerContext;

/** A reply, written piece by piece as the connection has room. */
public interface Answer {
    /** The most that one piece should hold, so that a large reply is not copied whole into the socket's queue. */
    int PIECE_BYTES = 256 * 1024;

    enum Progress {
        /** Another piece is ready. */
        MORE,
        /** The next piece is not ready, and the answer will say when it is. */
        WAITING,
        DONE,
        /** Done, and the connection must end here. */
        FINAL
    }

    /** The memory that this holds until it is written. */
    long bytes();

    /** Writes the next piece, without flushing. */
    Progress write(ChannelHandlerContext out, Runnable whenReady);

    /** Called in place of further writes when no one is left to read them. */
    void discard();
}
