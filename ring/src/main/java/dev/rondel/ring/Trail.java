package dev.rondel.ring;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/**
 * How far a node's journal or store has got, by a count that is durable before it is shown and never falls.
 *
 * @param id names the journal or store
 * @param run names the process
 * @param start the count that the process found
 */
record Trail(long id, long run, long start, long count) {
    /** The trails of one node. */
    record Pair(Trail journal, Trail data) {
        static Pair decode(Decoder in) {
            return new Pair(Trail.decode(in), Trail.decode(in));
        }

        void encode(Encoder out) {
            journal.encode(out);
            data.encode(out);
        }
    }

    /** Whether this process began from less than an earlier one was seen to have. */
    boolean isRolledBackFrom(Trail seen) {
        return id == seen.id && run != seen.run && start < seen.count;
    }

    private static Trail decode(Decoder in) {
        return new Trail(in.fixed64(), in.fixed64(), in.varint(), in.varint());
    }

    private void encode(Encoder out) {
        out.fixed64(id).fixed64(run).varint(start).varint(count);
    }
}
