package dev.rondel.vnode.local;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.History;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.PackedRows;
import dev.rondel.crdt.rows.RowSource;
import org.jspecify.annotations.Nullable;

/** One value as this node holds it. It is good until the store next changes; {@link Values} opens and commits it. */
public final class LocalValue {
    private final ValueId id;
    private final Header header;
    private final Bytes embeddedRows;
    private final RowSource store;
    private @Nullable PackedRows packedRows;
    private @Nullable DotKernel kernel;
    private @Nullable Actor actor;

    LocalValue(ValueId id, @Nullable Bytes stored, RowSource store) {
        this.id = id;
        this.store = store;
        Decoder in = new Decoder(stored == null ? Bytes.EMPTY : stored);
        header = stored == null ? Header.ABSENT : Header.decode(in);
        embeddedRows = in.rest();
        actor = header.actor();
    }

    public ValueId id() {
        return id;
    }

    /** As stored, whatever has been done to the working copy since. */
    public Summary summary() {
        return header.summary();
    }

    public boolean isEmbedded() {
        return header.reference() == null;
    }

    /** With its rows only if it is embedded. */
    public Copy copy() {
        return new Copy(summary(), isEmbedded() ? embeddedRows : null);
    }

    /** The working copy, the same on every call. */
    public DotKernel kernel() {
        if (kernel == null)
            kernel = new DotKernel(summary(), new Overlay(rowsIn(store)), isEmbedded() ? History.NONE : log());
        return kernel;
    }

    /** The stored rows, read from a snapshot that was taken while this was current. */
    public RowSource rowsIn(RowSource snapshot) {
        if (!isEmbedded())
            return Area.rowsOf(id.key(), reference().generation()).in(snapshot);
        if (packedRows == null) packedRows = new PackedRows(embeddedRows);
        return packedRows;
    }

    /** Only for a value stored by reference. */
    public DeltaLog log() {
        return new DeltaLog(store, id.key(), reference());
    }

    Header header() {
        return header;
    }

    Header.Reference reference() {
        return requireNonNull(header.reference());
    }

    @Nullable
    Actor actor() {
        return actor;
    }

    /** Names the actor for its record. It must be this process's, and the working copy must hold all of its dots. */
    public void writeAs(Actor writer) {
        actor = writer;
    }
}
