package dev.rondel.server.service.shell;

import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.util.function.IntSupplier;

/** Sizes one connection's reads: twice the last, up to a limit that changes with the node's free memory. */
final class ReadSizes extends DefaultMaxMessagesRecvByteBufAllocator {
    private static final int READS_PER_POLL = 16;
    private static final int USUAL_BYTES = 2048;

    private final IntSupplier limit;

    ReadSizes(IntSupplier limit) {
        super(READS_PER_POLL);
        this.limit = limit;
    }

    @Override
    public ExtendedHandle newHandle() {
        return new MaxMessageHandle() {
            private int wanted = USUAL_BYTES;

            @Override
            public int guess() {
                return Math.min(wanted, limit.getAsInt());
            }

            @Override
            public void lastBytesRead(int bytes) {
                super.lastBytesRead(bytes);
                if (bytes > 0) wanted = Math.max(USUAL_BYTES, Math.max(2 * bytes, wanted / 2));
            }
        };
    }
}
