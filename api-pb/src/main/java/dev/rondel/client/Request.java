package dev.rondel.client;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.rondel.pb.MessageCode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A message, and what the client must know to deliver it.
 *
 * @param key null for a request that any node serves equally well
 * @param timeout how long the server may work on it
 */
record Request<M>(
        MessageCode code,
        @Nullable MessageLite body,
        MessageCode replyCode,
        Parser<M> parser,
        Effect effect,
        @Nullable Key key,
        Duration timeout) {
    enum Effect {
        READ,
        /** An update that does the same whether it arrives once or twice. */
        IDEMPOTENT,
        /** An update that must not be sent twice. */
        ONCE
    }
}
