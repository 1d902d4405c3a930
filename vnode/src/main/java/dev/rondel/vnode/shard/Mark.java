package dev.rondel.vnode.shard;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.Annex;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Dot;
import dev.rondel.crdt.Effect;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.RowSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * How many updates one spanning actor had made in each shard, as of one of them. Every part of that update leaves this
 * in its shard, in place of the actor's last. So whoever sees a part knows which dots the other shards must show.
 */
record Mark(Actor actor, List<Long> counters) {
    private static final Annex ANNEX = new Annex(0);

    static Mark first(Actor actor, int shards) {
        return new Mark(actor, Collections.nCopies(shards, 0L));
    }

    /** The mark of the actor's next update, which touches these shards. */
    Mark next(Set<Integer> touched) {
        return new Mark(
                actor,
                IntStream.range(0, counters.size())
                        .mapToObj(shard -> counters.get(shard) + (touched.contains(shard) ? 1 : 0))
                        .toList());
    }

    /** All the dots that these marks call for in these shards. */
    static ShardContexts dotsOf(List<Mark> marks, Set<Integer> shards) {
        SortedMap<Integer, CausalContext> dots = new TreeMap<>();
        for (int shard : shards) {
            Map<Actor, Long> highest = new TreeMap<>();
            for (Mark mark : marks) highest.merge(mark.actor, mark.counters.get(shard), Math::max);
            highest.forEach((actor, counter) -> {
                if (counter > 0)
                    dots.merge(shard, CausalContext.of(new Dot(actor, counter)).withoutGaps(), CausalContext::union);
            });
        }
        return new ShardContexts(dots);
    }

    Effect writeIn(int shard) {
        long before = counters.get(shard) - 1;
        Encoder name = new Encoder();
        actor.encode(name);
        Encoder payload = new Encoder();
        encode(payload);
        return ANNEX.write(
                name.toBytes(),
                before == 0 ? CausalContext.EMPTY : CausalContext.of(new Dot(actor, before)),
                payload.toBytes());
    }

    static List<Mark> allIn(RowSource rows) {
        List<Mark> marks = new ArrayList<>();
        ANNEX.scan(rows, Bytes.EMPTY, note -> marks.add(decode(new Decoder(note.payload()))));
        return marks;
    }

    void encode(Encoder out) {
        actor.encode(out);
        out.list(counters, (counter, o) -> o.varint(counter));
    }

    static Mark decode(Decoder in) {
        return new Mark(Actor.decode(in), in.list(Decoder::varint));
    }
}
