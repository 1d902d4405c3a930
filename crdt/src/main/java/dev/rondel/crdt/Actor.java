package dev.rondel.crdt;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/**
 * The writer of a run of dots on one key.
 *
 * @param process drawn at random at each process start
 * @param epoch never used twice within a process, so a replica that lost a key cannot reissue its dots
 */
public record Actor(long process, long epoch) implements Comparable<Actor> {
    public static Actor decode(Decoder in) {
        return new Actor(in.fixed64(), in.varint());
    }

    public void encode(Encoder out) {
        out.fixed64(process).varint(epoch);
    }

    @Override
    public int compareTo(Actor other) {
        int order = Long.compare(process, other.process);
        return order != 0 ? order : Long.compare(epoch, other.epoch);
    }
}
