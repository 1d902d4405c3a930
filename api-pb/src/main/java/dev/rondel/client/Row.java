package dev.rondel.client;

import dev.rondel.pb.TxnRow;
import java.util.Optional;

/** One version of a transactional key. */
public record Row(Key key, TxnRow message) {
    /** Of its commit, in microseconds since 1970, or 0 if the key had never been written. */
    public long time() {
        return message.getTime();
    }

    /** False for a deletion, or a key never written. */
    public boolean isLive() {
        return message.hasContent() || message.hasDtValue();
    }

    /** The object, in a type that has no datatype. */
    public Optional<Content> content() {
        return message.hasContent() ? Optional.of(new Content(message.getContent())) : Optional.empty();
    }

    /** The data type, as the reference would read it. */
    public <V> V valueAs(TypedRef<V, ?> ref) {
        return ref.decode(ref.data.partOf(message.getDtValue()));
    }
}
