package dev.rondel.vnode.shard;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.vnode.local.LocalValue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What some copies of one value's shards hold, as parts or as {@link Parcel}s, and what their {@link Mark}s call for. */
public final class Reckoning {
    public static final Reckoning NONE = new Reckoning(ShardContexts.NONE, ShardContexts.NONE);

    private final ShardContexts held;
    private final ShardContexts calledFor;

    private Reckoning(ShardContexts held, ShardContexts calledFor) {
        this.held = held;
        this.calledFor = calledFor;
    }

    public static Reckoning of(LocalValue shard, RowSource store) {
        RowSource rows = shard.rowsIn(store);
        ShardContexts[] held = {
            ShardContexts.of(ShardKeys.numberOf(shard.id()), shard.summary().context())
        };
        Parcel.ANNEX.scan(rows, Bytes.EMPTY, note -> {
            Parcel parcel = Parcel.of(note);
            held[0] = held[0].union(ShardContexts.of(parcel.shard(), CausalContext.of(parcel.dot())));
            return true;
        });
        Set<Integer> all =
                IntStream.range(0, shard.id().props().shards()).boxed().collect(Collectors.toSet());
        return new Reckoning(held[0], Mark.dotsOf(Mark.allIn(rows), all));
    }

    public Reckoning plus(Reckoning other) {
        return new Reckoning(held.union(other.held), calledFor.union(other.calledFor));
    }

    /**
     * Whether these copies hold all that those of an earlier look did, and all of each update that they show any of.
     * A part that was already called for then, and is nowhere now, has been lost and is not waited for.
     */
    public boolean isWholeAfter(Reckoning earlier) {
        return earlier.held.minus(held).isEmpty()
                && calledFor.minus(held).minus(earlier.calledFor).isEmpty();
    }

    public void encode(Encoder out) {
        held.encode(out);
        calledFor.encode(out);
    }

    public static Reckoning decode(Decoder in) {
        return new Reckoning(ShardContexts.decode(in), ShardContexts.decode(in));
    }
}
