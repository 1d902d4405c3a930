package dev.rondel.vnode.shard;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.call.Codec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a replica is to work out from its view of a shard. {@code R} is the result. */
sealed interface Task<R> {
    R runOn(View view);

    Codec<R> result();

    void encode(Encoder out);

    /** Start reading a selection. */
    record Select(Selection selection, int maxBytes) implements Task<Slice> {
        @Override
        public Slice runOn(View view) {
            view.select(selection);
            return view.next(maxBytes);
        }

        @Override
        public Codec<Slice> result() {
            return Slice.CODEC;
        }

        @Override
        public void encode(Encoder out) {
            selection.encode(out.u8(0));
            out.varint(maxBytes);
        }
    }

    /** Draft an update without storing it. */
    record Rehearse(Update update, Actor actor, long nowMicros) implements Task<Rehearsal> {
        @Override
        public Rehearsal runOn(View view) {
            try {
                return new Rehearsal(view.draft(update, actor, nowMicros).encode(), null);
            } catch (RefusedException refusal) {
                return new Rehearsal(Bytes.EMPTY, Failure.of(refusal));
            }
        }

        @Override
        public Codec<Rehearsal> result() {
            return Rehearsal.CODEC;
        }

        @Override
        public void encode(Encoder out) {
            update.encode(out.u8(1));
            actor.encode(out);
            out.fixed64(nowMicros);
        }
    }

    /** A delta, or else a refusal. That is a result like any other, as it stands only if the view was not behind. */
    record Rehearsal(Bytes delta, @Nullable Failure refusal) {
        static final Codec<Rehearsal> CODEC = new Codec<>(
                (rehearsal, out) -> {
                    out.bytes(rehearsal.delta).bool(rehearsal.refusal != null);
                    if (rehearsal.refusal != null) rehearsal.refusal.encode(out);
                },
                in -> new Rehearsal(in.bytes(), in.bool() ? Failure.decode(in) : null));
    }

    /** A batch of one shard's part of a selection; see {@link Page} for the totals. */
    record Slice(boolean found, long count, long storedBytes, List<Element> elements, boolean isLast) {
        static final Codec<Slice> CODEC = new Codec<>(
                (slice, out) -> out.bool(slice.found)
                        .varint(slice.count)
                        .varint(slice.storedBytes)
                        .list(slice.elements, Element::encode)
                        .bool(slice.isLast),
                in -> new Slice(in.bool(), in.varint(), in.varint(), in.list(Element::decode), in.bool()));
    }

    static Task<?> decode(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case 0 -> new Select(Selection.decode(in), in.smallVarint());
            case 1 -> new Rehearse(Update.decode(in), Actor.decode(in), in.fixed64());
            default -> throw new MalformedException("unknown task " + tag);
        };
    }
}
