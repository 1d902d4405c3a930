package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/** A prepared step. It is released only by its transaction's decision. */
record Lock(Claimant claimant, Step step) {
    static Lock of(Bytes value) {
        Decoder in = new Decoder(value);
        return new Lock(Claimant.decode(in), Step.decode(in));
    }

    /** Handover can bring together two sends of one id, so the key tells them apart. */
    Bytes key() {
        Encoder key = new Encoder().raw(step.address());
        claimant.id().encode(key);
        return key.fixed64(claimant.effects()).toBytes();
    }

    Bytes value() {
        Encoder value = new Encoder();
        claimant.encode(value);
        step.encode(value);
        return value.toBytes();
    }
}
