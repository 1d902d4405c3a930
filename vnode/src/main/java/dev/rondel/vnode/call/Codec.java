package dev.rondel.vnode.call;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** How an answer is sent. */
public record Codec<R>(BiConsumer<R, Encoder> encoder, Function<Decoder, R> decoder) {}
