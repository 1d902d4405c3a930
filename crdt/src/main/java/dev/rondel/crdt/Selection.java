package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a data type that a read asks for.
 *
 * @param path the maps, and at the end perhaps a set, to descend into
 */
public record Selection(List<Field> path, Children children) {
    public static final Selection ALL = new Selection(List.of(), Range.ALL);
    public static final Selection NOTHING = new Selection(List.of(), new Named(List.of()));

    /** Which fields or members at the path to return, each with all that is nested in it. */
    public sealed interface Children {}

    /** Those of these that exist. With none named, a read gives just the context and the count. */
    public record Named(List<Field> fields) implements Children {}

    /**
     * Those whose names lie from {@code start} to {@code end}, both included.
     *
     * @param start the lowest name, also when {@code reverse} is set
     * @param continuation from the page before, to go on just past its last child
     */
    public record Range(
            @Nullable Bytes start,
            @Nullable Bytes end,
            boolean reverse,
            int maxResults,
            @Nullable Bytes continuation) implements Children {
        public static final int UNLIMITED = Integer.MAX_VALUE;
        public static final Range ALL = new Range(null, null, false, UNLIMITED, null);
    }

    public void encode(Encoder out) {
        out.list(path, Field::encode).bool(children instanceof Named);
        if (children instanceof Named named) out.list(named.fields, Field::encode);
        else if (children instanceof Range range) {
            out.optionalBytes(range.start).optionalBytes(range.end).bool(range.reverse);
            out.varint(range.maxResults).optionalBytes(range.continuation);
        }
    }

    public static Selection decode(Decoder in) {
        return new Selection(
                in.list(Field::decode),
                in.bool()
                        ? new Named(in.list(Field::decode))
                        : new Range(
                                in.optionalBytes(),
                                in.optionalBytes(),
                                in.bool(),
                                in.smallVarint(),
                                in.optionalBytes()));
    }
}
