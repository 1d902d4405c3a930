package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.List;

/**
 * The end of a backup's file, from which all of the backup is reached.
 *
 * @param began the time, which also tells this backup from any other
 * @param seal the time of the transactional data, and the datasets
 * @param versions the index of the transactional records
 * @param partitions the index of each partition's values, and then that of the hashed values
 */
record Manifest(String began, List<Bytes> schema, Bytes seal, Extent versions, List<Extent> partitions) {
    static Manifest decode(Decoder in) {
        return new Manifest(in.text(), in.list(Decoder::bytes), in.bytes(), Extent.decode(in), in.list(Extent::decode));
    }

    void encode(Encoder out) {
        versions.encode(out.text(began).raw(Step.listOf(schema)).bytes(seal));
        out.list(partitions, Extent::encode);
    }
}
