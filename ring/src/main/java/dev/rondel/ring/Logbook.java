package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One page that is kept among a node's data and shares its fate. Used only on the {@link Loop}. */
public interface Logbook {
    @Nullable
    Bytes read();

    /** Replaces the page, and says later whether it, and all data written before it, became durable. */
    void write(Bytes page, Consumer<Boolean> whenSettled);

    /** A number that changes whenever data is written. */
    long activity();
}
