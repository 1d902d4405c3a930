package dev.rondel.client;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.rondel.pb.MessageCode;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A way to the cluster, and the options to use on it. */
record Session(Router router, RemoveBatcher removes, Options options) {
    Session with(UnaryOperator<Options> change) {
        return new Session(router, removes, change.apply(options));
    }

    <T> CompletableFuture<T> retrying(Supplier<CompletableFuture<T>> attempt, Predicate<Throwable> worthIt) {
        return Futures.retrying(attempt, worthIt, options.retryFor());
    }

    /** Sends a request whose reply has the next code, as nearly all do. */
    <M> CompletableFuture<M> send(
            MessageCode code, MessageLite body, Parser<M> parser, Request.Effect effect, @Nullable Key key) {
        return send(code, body, requireNonNull(MessageCode.of(code.number() + 1)), parser, effect, key);
    }

    <M> CompletableFuture<M> send(
            MessageCode code,
            MessageLite body,
            MessageCode replyCode,
            Parser<M> parser,
            Request.Effect effect,
            @Nullable Key key) {
        return router.send(new Request<>(code, body, replyCode, parser, effect, key, options.timeout()));
    }

    <M> CompletableFuture<M> read(MessageCode code, MessageLite body, Parser<M> parser, @Nullable Key key) {
        return send(code, body, parser, Request.Effect.READ, key);
    }
}
