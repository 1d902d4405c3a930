package dev.rondel.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class TxnIdTest {
    @Test
    void anIdIsAVersion7UuidThatSortsByItsTime() {
        SplittableRandom random = new SplittableRandom(1);
        TxnId id = TxnId.random(1_700_000_000_123_456L, random);
        assertThat(id.timeMicros()).isEqualTo(1_700_000_000_123_000L);
        assertThat(UUID.fromString(id.toString()))
                .extracting(UUID::version, UUID::variant)
                .containsExactly(7, 2);
        assertThat(TxnId.parse(id.toString().toUpperCase(Locale.ROOT))).isEqualTo(id);
        assertThat(TxnId.of(id.toBytes())).isEqualTo(id);
        assertThat(id).isBetween(TxnId.lowestAt(id.timeMicros()), TxnId.random(id.timeMicros() + 1_000, random));
    }

    @Test
    void anythingElseIsRefused() {
        for (String text : List.of("", "1-1-7000-1-1", "0192f0c1-2345-4abc-8def-0123456789ab")) {
            assertThatThrownBy(() -> TxnId.parse(text)).hasMessageContaining("version 7 UUID");
        }
        assertThatThrownBy(() -> TxnId.of(Bytes.utf8("short"))).hasMessageContaining("version 7 UUID");
    }
}
