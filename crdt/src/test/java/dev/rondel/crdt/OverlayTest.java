package dev.rondel.crdt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.RowSink;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class OverlayTest {
    @Property(seed = "1", tries = 300)
    void behavesAsASortedMap(@ForAll long seed, @ForAll boolean hasBase) {
        Random random = new Random(seed);
        Supplier<Bytes> anyKey = () -> Operations.bytes(random.nextInt(30) * 8);
        PlainRows base = new PlainRows();
        if (hasBase) for (Bytes key : Operations.some(30, anyKey)) base.putRow(key, key);
        PlainRows expected = new PlainRows();
        expected.map.putAll(base.map);
        Overlay overlay = hasBase ? new Overlay(base) : new Overlay();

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
        }
        overlay.writeTo(base);
        assertThat(base.map).isEqualTo(expected.map);
    }
}
