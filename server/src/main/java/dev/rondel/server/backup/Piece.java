package dev.rondel.server.backup;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.vnode.local.Copy;
import java.util.ArrayList;
import java.util.List;

/** A run of the rows of one replica's copy of a value, with the summary of the whole. Most copies are one piece. */
record Piece(Bytes key, boolean isFirst, boolean isLast, Copy copy) {
    static Piece decode(Bytes encoded) {
        Decoder in = new Decoder(encoded);
        Piece piece = new Piece(in.bytes(), in.bool(), in.bool(), Copy.decode(in));
        if (piece.copy.rows() == null) throw new MalformedException("a value comes without its rows");
        return piece;
    }

    Bytes encode() {
        return Step.encoded(out -> copy.encode(out.bytes(key).bool(isFirst).bool(isLast)));
    }

    List<RawRow> rows() {
        List<RawRow> rows = new ArrayList<>();
        for (Decoder in = new Decoder(requireNonNull(copy.rows())); in.hasMore(); ) rows.add(RawRow.decode(in));
        return rows;
    }
}
