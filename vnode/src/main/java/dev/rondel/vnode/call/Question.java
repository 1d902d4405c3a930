package dev.rondel.vnode.call;

import dev.rondel.crdt.codec.Encoder;
import dev.rondel.vnode.Reply;

/**
 * A request that {@link Calls} can carry.
 *
 * @param <S> who answers it
 * @param <R> the answer
 */
public interface Question<S, R> {
    /** Writes a tag that the protocol's decoder knows, then the fields. */
    void encode(Encoder out);

    Codec<R> answer();

    void askOf(S server, Reply<R> reply);

    /** Whether it serves repair or handoff rather than a client's request. */
    default boolean isRepair() {
        return false;
    }
}
