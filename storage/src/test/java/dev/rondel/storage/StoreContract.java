package dev.rondel.storage;

import static dev.rondel.storage.Fixture.batch;
import static dev.rondel.storage.Fixture.bytes;
import static dev.rondel.storage.Fixture.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every {@link Store} does. */
abstract class StoreContract {
    private static final Bytes A = bytes("a");
    private static final Bytes B = bytes("b");
    private static final Bytes C = bytes("c");

    abstract Store store();

    abstract void sync();

    abstract void crash() throws IOException;

    /** Damages the synced object in space 0 that has this key and value. */
    abstract void damage(String key, String value) throws IOException;

    private void write(Consumer<Batch> changes) {
        store().write(batch(changes));
    }

    @Test
    void objectsAreVisibleAtOnceAndKeptApartBySpace() {
        write(batch -> {
            batch.put(0, A, B, 7, false);
            batch.put(1023, A, C, 8, true);
            batch.put(0, Bytes.EMPTY, Bytes.EMPTY, 9, false);
            batch.put(0, C, C, 10, false);
            batch.remove(0, C);
        });
        for (int pass = 0; pass < 2; pass++) {
            assertThat(store().get(0, A)).isEqualTo(B);
            assertThat(store().get(1023, A)).isEqualTo(C);
            assertThat(store().get(0, Bytes.EMPTY)).isEqualTo(Bytes.EMPTY);
            assertThat(store().get(0, C)).isNull();
            assertThat(store().hash(1023, A)).isEqualTo(8);
            assertThat(store().hash(5, A)).isZero();
            Map<Bytes, Long> seen = new HashMap<>();
            store().forEachObject(0, seen::put);
            assertThat(seen).containsOnly(entry(A, 7L), entry(Bytes.EMPTY, 9L));
            sync();
        }
    }

    @Test
    void scansKeepToTheirBoundsInBothDirections() {
        write(batch -> Stream.of(C, A, Bytes.EMPTY, B).forEach(key -> batch.putRow(key, key)));
        assertThat(rows(store())).containsExactly("=", "a=a", "b=b", "c=c");
        assertThat(rows(store(), A, C, false)).containsExactly("a=a", "b=b");
        assertThat(rows(store(), A, C, true)).containsExactly("b=b", "a=a");
        assertThat(rows(store(), C, A, false)).isEmpty();
        assertThat(rows(store(), B, B, true)).isEmpty();
    }

    @Test
    void changesToRowsApplyInOrder() {
        write(batch -> batch.putRow(A, A));
        write(batch -> {
            batch.putRow(B, B);
            batch.putRow(C, C);
            batch.deleteRows(A, C);
            batch.putRow(A, C);
            batch.deleteRows(C, A);
        });
        assertThat(rows(store())).containsExactly("a=c", "c=c");
    }

    @Test
    void aSnapshotIgnoresLaterWrites() {
        write(batch -> batch.putRow(A, A));
        try (Store.Snapshot snapshot = store().snapshot()) {
            write(batch -> {
                batch.deleteRows(A, B);
                batch.putRow(B, B);
            });
            assertThat(rows(snapshot)).containsExactly("a=a");
            assertThat(snapshot.row(A)).isEqualTo(A);
            assertThat(store().row(A)).isNull();
        }
    }

    @Test
    void callbacksRunLaterAndInOrder() {
        List<String> calls = new ArrayList<>();
        store().whenDurable(durable -> calls.add("idle " + durable));
        write(batch -> batch.put(0, A, A, 1, false));
        store().whenDurable(durable -> calls.add("written " + durable));
        assertThat(calls).isEmpty();
        assertThat(store().backlogBytes()).isPositive();
        sync();
        assertThat(calls).containsExactly("idle true", "written true");
        assertThat(store().backlogBytes()).isZero();
    }

    @Test
    void durableWritesSurviveACrash() throws IOException {
        write(batch -> {
            batch.put(3, A, B, 5, true);
            batch.putRow(A, C);
        });
        sync();
        crash();
        assertThat(store().get(3, A)).isEqualTo(B);
        assertThat(store().row(A)).isEqualTo(C);
        assertThat(store().damageCount()).isZero();
    }

    @Test
    void aBatchPastALimitChangesNothing() {
        assertThatThrownBy(() -> write(batch -> {
                    batch.putRow(A, A);
                    batch.put(0, Bytes.wrap(new byte[LogFormat.MAX_KEY_BYTES + 1]), A, 1, false);
                }))
                .hasMessageContaining("exceeds the limit");
        assertThat(store().row(A)).isNull();
    }

    @Test
    void aDamagedObjectIsReportedOnceAndThenAbsent() throws IOException {
        write(batch -> batch.put(0, A, bytes("precious"), 1, false));
        sync();
        damage("a", "precious");
        assertThatThrownBy(() -> store().get(0, A)).isInstanceOf(DamagedException.class);
        assertThat(store().get(0, A)).isNull();
        assertThat(store().hash(0, A)).isZero();
        assertThat(store().damageCount()).isOne();
    }
}
