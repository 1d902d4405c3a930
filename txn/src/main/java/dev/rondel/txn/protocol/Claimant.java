package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.txn.TxnId;
import java.util.Comparator;

/**
 * One send of a transaction, as locks know it.
 *
 * @param effects as in {@link Decision}
 * @param since when its coordinator first tried it, which ranks it in a conflict
 */
record Claimant(TxnId id, long effects, long since) {
    static final Comparator<Claimant> OLDEST_FIRST =
            Comparator.comparingLong(Claimant::since).thenComparing(Claimant::id);

    static Claimant decode(Decoder in) {
        return new Claimant(TxnId.decode(in), in.fixed64(), in.varint());
    }

    void encode(Encoder out) {
        id.encode(out);
        out.fixed64(effects).varint(since);
    }

    boolean isOlderThan(Claimant other) {
        return OLDEST_FIRST.compare(this, other) < 0;
    }
}
