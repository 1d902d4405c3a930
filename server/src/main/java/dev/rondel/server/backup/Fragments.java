package dev.rondel.server.backup;

import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import org.jspecify.annotations.Nullable;

/** Carries a large {@link Piece} to a node a page at a time, and puts it together there. A restore sends one at a time. */
final class Fragments {
    static final int LARGEST_WHOLE = 2 * Page.BYTES;

    /** Loading a piece takes several copies of it. */
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 5;

    private static final byte[] NONE = {};

    private byte[] piece = NONE;
    private int filled;

    static Bytes of(Bytes piece, int at) {
        Bytes page = piece.slice(at, at + Math.min(Page.BYTES, piece.length() - at));
        return Step.encoded(out -> out.varint(piece.length()).varint(at).raw(page));
    }

    /** Takes what {@link #of} made, and gives the piece once it is whole. */
    @Nullable
    Bytes add(Decoder fragment) {
        int length = fragment.smallVarint();
        int at = fragment.smallVarint();
        Bytes page = fragment.rest();
        if (length > MAX_BYTES)
            throw new RefusedException("a value of %d MiB needs a heap five times as large".formatted(length >> 20));
        if (at == 0) {
            piece = new byte[length];
            filled = 0;
        }
        if (at != filled || length != piece.length || page.length() > length - at)
            throw new RefusedException("it has lost the start of a large value");
        page.copyTo(piece, at);
        filled += page.length();
        if (filled < length) return null;
        Bytes whole = Bytes.wrap(piece);
        piece = NONE;
        return whole;
    }
}
