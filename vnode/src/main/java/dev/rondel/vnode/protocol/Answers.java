package dev.rondel.vnode.protocol;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.Traversal;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.HashTrees;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What vnodes answer to each {@link Request}, and how that is sent. */
final class Answers {
    private Answers() {}

    /** The deltas of the first updates that were asked for, perhaps of none, made in this round of reaping. */
    record Drafts(long round, List<Bytes> deltas) {}

    /**
     * Updates that were asked for by dot: as deltas, as the whole of an embedded value, or, if neither can be had, not
     * at all.
     */
    record Missing(List<Bytes> deltas, long next, Optional<Copy> whole) {
        static final Missing NOT_KEPT = new Missing(List.of(), 0, Optional.empty());
    }

    /** A page of a value's rows. The session is {@link Sessions#NONE} on the last. */
    record Rows(CausalContext context, List<RawRow> rows, long session) {}

    /** A batch of a selection. The session is {@link Sessions#NONE} on the last. */
    record Elements(
            CausalContext context,
            boolean found,
            long count,
            long storedBytes,
            List<Element> elements,
            @Nullable Bytes continuation,
            long session) {
        private static final int BATCH_BYTES = 256 << 10;

        /** The traversal's next batch, to be followed up under the session if more remains. */
        static Elements next(Traversal traversal, CausalContext context, long session) {
            List<Element> batch = traversal.next(BATCH_BYTES);
            return new Elements(
                    context,
                    traversal.found(),
                    traversal.tally().children(),
                    traversal.tally().bytes(),
                    batch,
                    traversal.continuation(),
                    traversal.isDone() ? Sessions.NONE : session);
        }
    }

    static final Codec<Drafts> DRAFTS = new Codec<>(
            (drafts, out) -> out.varint(drafts.round).list(drafts.deltas, (delta, o) -> o.bytes(delta)),
            in -> new Drafts(in.varint(), in.list(Decoder::bytes)));

    static final Codec<CausalContext> CONTEXT = new Codec<>(CausalContext::encode, CausalContext::decode);

    static final Codec<Optional<Copy>> COPY = new Codec<>(
            (copy, out) -> {
                out.bool(copy.isPresent());
                if (copy.isPresent()) copy.get().encode(out);
            },
            in -> in.bool() ? Optional.of(Copy.decode(in)) : Optional.empty());

    static final Codec<Missing> MISSING = new Codec<>(
            (missing, out) -> COPY.encoder()
                    .accept(
                            missing.whole,
                            out.list(missing.deltas, (delta, o) -> o.bytes(delta))
                                    .varint(missing.next)),
            in -> new Missing(
                    in.list(Decoder::bytes), in.varint(), COPY.decoder().apply(in)));

    static final Codec<Rows> ROWS = new Codec<>(
            (page, out) -> {
                page.context.encode(out);
                out.list(page.rows, RawRow::encode).fixed64(page.session);
            },
            in -> new Rows(CausalContext.decode(in), in.list(RawRow::decode), in.fixed64()));

    static final Codec<Elements> ELEMENTS = new Codec<>(
            (batch, out) -> {
                batch.context.encode(out);
                out.bool(batch.found).varint(batch.count).varint(batch.storedBytes);
                out.list(batch.elements, Element::encode)
                        .optionalBytes(batch.continuation)
                        .fixed64(batch.session);
            },
            in -> new Elements(
                    CausalContext.decode(in),
                    in.bool(),
                    in.varint(),
                    in.varint(),
                    in.list(Element::decode),
                    in.optionalBytes(),
                    in.fixed64()));

    static final Codec<List<Long>> HASHES = new Codec<>(
            (hashes, out) -> out.list(hashes, (hash, o) -> o.fixed64(hash)), in -> in.list(Decoder::fixed64));

    static final Codec<List<HashTrees.KeyHash>> KEYS = new Codec<>(
            (keys, out) -> out.list(keys, (key, o) -> o.bytes(key.key()).fixed64(key.hash())),
            in -> in.list(i -> new HashTrees.KeyHash(i.bytes(), i.fixed64())));
}
