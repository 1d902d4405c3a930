package dev.rondel.crdt;

import com.dynatrace.hash4j.distinctcount.HyperLogLog;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * HyperLogLog registers as rows. A row is a block of registers, named by its precision and number, so an add rewrites
 * one block, and blocks written before the precision was lowered still count.
 */
final class Hll {
    private static final int BLOCK_REGISTERS = 64;
    private static final int MIN_PRECISION = 4;
    private static final int MAX_PRECISION = 16;

    private final int precision;
    private final SortedMap<Integer, byte[]> blocks = new TreeMap<>();

    /** Collects the registers that one update raises. */
    Hll(int precision) {
        this.precision = precision;
    }

    void add(Bytes member) {
        long hash = member.hash64();
        int register = (int) (hash >>> -precision);
        int rank = Math.min(Long.numberOfLeadingZeros(hash << precision), Long.SIZE - precision) + 1;
        byte[] block = blocks.computeIfAbsent(register / BLOCK_REGISTERS, _ -> new byte[BLOCK_REGISTERS]);
        block[register % BLOCK_REGISTERS] = (byte) Math.max(block[register % BLOCK_REGISTERS], rank);
    }

    void forEachBlock(BiConsumer<Bytes, byte[]> visitor) {
        blocks.forEach((number, ranks) ->
                visitor.accept(new Encoder().u8(precision).varint(number).toBytes(), ranks));
    }

    /** Raises the ranks to those of the entries. */
    static Bytes highest(byte[] ranks, List<Entry> entries) {
        for (Entry entry : entries) {
            for (int i = 0; i < BLOCK_REGISTERS; i++)
                ranks[i] = (byte) Math.max(ranks[i], entry.payload().at(i));
        }
        return Bytes.wrap(ranks);
    }

    /** The number of distinct members, estimated at the lowest precision that any block has. */
    static long estimate(RowSource rows, Bytes path) {
        HyperLogLog sketch = null;
        try (Cursor cursor = rows.scan(Paths.firstBelow(path), Paths.pastField(path), false)) {
            while (cursor.next()) {
                Decoder name =
                        new Decoder(Paths.lastStep(cursor.key(), path.length()).name());
                int precision = name.u8();
                if (precision < MIN_PRECISION || precision > MAX_PRECISION)
                    throw new MalformedException("an hll has the precision " + precision);
                long firstRegister = name.varint() * BLOCK_REGISTERS;
                // Names sort by precision first.
                if (sketch == null) sketch = HyperLogLog.create(precision);
                Bytes ranks = highest(
                        new byte[BLOCK_REGISTERS], Row.decode(cursor.value()).entries());
                for (int i = 0; i < BLOCK_REGISTERS; i++) {
                    if (ranks.at(i) > 0) sketch.add(hashWith(firstRegister + i, ranks.at(i), precision));
                }
            }
        }
        return sketch == null ? 0 : Math.round(sketch.getDistinctCountEstimate());
    }

    /** A hash that sets this register to this rank, and that stands for the real one at any lower precision. */
    private static long hashWith(long register, int rank, int precision) {
        return register << -precision | (Long.MIN_VALUE >>> (rank - 1)) >>> precision;
    }
}
