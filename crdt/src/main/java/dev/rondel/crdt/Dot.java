package dev.rondel.crdt;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;

/** Names one update. Counters start at 1, and no dot is ever issued twice. */
public record Dot(Actor actor, long counter) implements Comparable<Dot> {
    /** Far beyond any real counter, and low enough that adding to one cannot overflow. */
    static final long MAX_COUNTER = 1L << 56;

    public static Dot decode(Decoder in) {
        Dot dot = new Dot(Actor.decode(in), in.varint());
        if (dot.counter < 1 || dot.counter > MAX_COUNTER) throw new MalformedException("a dot is out of range");
        return dot;
    }

    public void encode(Encoder out) {
        actor.encode(out);
        out.varint(counter);
    }

    @Override
    public int compareTo(Dot other) {
        int order = actor.compareTo(other.actor);
        return order != 0 ? order : Long.compare(counter, other.counter);
    }
}
