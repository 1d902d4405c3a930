package dev.rondel.crdt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.PackedRows;
import dev.rondel.crdt.rows.RowSink;
import dev.rondel.crdt.rows.RowSource;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class OverlayTest {
    enum Base {
        NONE,
        STORED,
        PACKED
    }

    private static Bytes packed(RowSource rows, Bytes from, Bytes to) {
        Encoder out = new Encoder();
        rows.pack(from, to, out);
        return out.toBytes();
    }

    @Example
    void packedRowsOutOfOrderAreRefused() {
        for (String second : List.of("a", "b")) {
            Bytes rows = new Encoder().text("b").text("").text(second).text("").toBytes();
            assertThatThrownBy(() -> PackedRows.checked(rows)).hasMessageContaining("out of order");
        }
    }

    @Property(seed = "1", tries = 300)
    void behavesAsASortedMap(@ForAll long seed, @ForAll Base kind) {
        Random random = new Random(seed);
        Supplier<Bytes> anyKey = () -> Operations.bytes(random.nextInt(30) * 8);
        PlainRows base = new PlainRows();
        if (kind != Base.NONE) for (Bytes key : Operations.some(30, anyKey)) base.putRow(key, key);
        PlainRows expected = new PlainRows();
        expected.map.putAll(base.map);
        Overlay overlay = switch (kind) {
            case NONE -> new Overlay();
            case STORED -> new Overlay(base);
            case PACKED -> new Overlay(new PackedRows(packed(base, Bytes.EMPTY, Overlay.END)));
        };

        for (int step = 0; step < 25; step++) {
            Bytes key = anyKey.get();
            Bytes end = Operations.bytes(Math.min(255, key.at(0) + 8 * random.nextInt(6)));
            int choice = random.nextInt(4);
            assertThat(overlay.row(key)).isEqualTo(expected.row(key));
            for (RowSink sink : List.of(overlay, expected)) {
                if (choice == 0) sink.deleteRow(key);
                else if (choice == 1) sink.deleteRows(key, end);
                else sink.putRow(key, Operations.bytes(step));
            }
            assertThat(overlay.row(key)).isEqualTo(expected.row(key));
            Bytes from = anyKey.get();
            Bytes to = anyKey.get();
            boolean reverse = random.nextBoolean();
            assertThat(PlainRows.drain(overlay.scan(from, to, reverse)))
                    .isEqualTo(PlainRows.drain(expected.scan(from, to, reverse)));
            assertThat(packed(overlay, from, Bytes.max(from, to))).isEqualTo(packed(expected, from, to));
        }
        if (overlay.isInMemory()) base.map.clear();
        overlay.writeTo(base);
        assertThat(base.map).isEqualTo(expected.map);
    }
}
