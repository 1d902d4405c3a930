package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.protocol.Sessions;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;

/** The cluster as the command line reaches it: every {@link Step} goes through one node's {@link Steward}. */
public final class Remote {
    /** Carries a request to the node, and blocks for its answer. */
    @FunctionalInterface
    public interface Wire {
        /** Throws {@link Refusal} if the node answers that the step failed. */
        Bytes exchange(Bytes request) throws IOException;
    }

    /** A step failed, but the node that carries the steps still answers. */
    public static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        public Refusal(String message) {
            super(message);
        }
    }

    private static final long POLL_MILLIS = 100;

    private final Wire wire;

    public Remote(Wire wire) {
        this.wire = wire;
    }

    /** A null node is the one at the other end of the wire. */
    Decoder ask(@Nullable NodeId node, Step.Op op, Bytes body) throws IOException {
        Encoder request = new Encoder().bool(node != null);
        if (node != null) node.encode(request);
        new Step(op, body).encode(request);
        return new Decoder(wire.exchange(request.toBytes()));
    }

    Decoder ask(@Nullable NodeId node, Step.Op op) throws IOException {
        return ask(node, op, Bytes.EMPTY);
    }

    Survey survey(@Nullable NodeId node) throws IOException {
        return Survey.decode(ask(node, Step.Op.SURVEY));
    }

    Page page(NodeId node, Step.Op op, Bytes body) throws IOException {
        return Page.decode(ask(node, op, body));
    }

    /** Null after the last. */
    @Nullable
    Page next(NodeId node, Page page) throws IOException {
        if (page.session() == Sessions.NONE) return null;
        return page(node, Step.Op.MORE, Step.encoded(out -> out.fixed64(page.session())));
    }

    static void pause() throws IOException {
        try {
            Thread.sleep(POLL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }
}
