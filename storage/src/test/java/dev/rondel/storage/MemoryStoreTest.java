package dev.rondel.storage;

import static dev.rondel.storage.Fixture.batch;
import static dev.rondel.storage.Fixture.bytes;
import static dev.rondel.storage.Fixture.rows;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryStoreTest extends StoreContract {
    private final MemoryStore store = new MemoryStore();

    @Override
    Store store() {
        return store;
    }

    @Override
    void sync() {
        store.sync();
    }

    @Override
    void crash() {
        store.crash(0);
    }

    @Override
    void damage(String key, String value) {
        store.damage(0, bytes(key));
    }

    @Test
    void aCrashKeepsAPrefixAndALostRowStaysLost() {
        for (String key : List.of("a", "b", "c")) store.write(batch(batch -> batch.putRow(bytes(key), bytes(key))));
        store.loseRow(bytes("a"));
        store.crash(2);
        assertThat(rows(store)).containsExactly("b=b");
        assertThat(store.damageCount()).isZero();
    }
}
