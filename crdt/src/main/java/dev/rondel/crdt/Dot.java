package dev.rondel.crdt;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/** Names one update. Counters start at 1, and no dot is ever issued twice. */
public record Dot(Actor actor, long counter) implements Comparable<Dot> {
    public static Dot decode(Decoder in) {
        return new Dot(Actor.decode(in), in.varint());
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
