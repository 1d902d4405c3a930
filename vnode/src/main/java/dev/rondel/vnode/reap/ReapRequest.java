package dev.rondel.vnode.reap;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.call.Question;
import dev.rondel.vnode.local.HashTrees.KeyHash;
import java.util.List;

/** What one node asks of another's {@link Sexton}. Each step of a round names the epoch that the round began in. */
sealed interface ReapRequest<R> extends Question<Sexton, R> {
    Codec<List<KeyHash>> KEYS = new Codec<>(
            (keys, out) -> out.list(keys, (key, to) -> to.bytes(key.key()).fixed64(key.hash())),
            in -> in.list(key -> new KeyHash(key.bytes().compact(), key.fixed64())));

    /** Send some keys whose remains are due, with their hashes. */
    record Survey(long epoch, int limit) implements ReapRequest<List<KeyHash>> {
        @Override
        public void encode(Encoder out) {
            out.u8(0).varint(epoch).varint(limit);
        }

        @Override
        public Codec<List<KeyHash>> answer() {
            return KEYS;
        }

        @Override
        public void askOf(Sexton sexton, Reply<List<KeyHash>> reply) {
            sexton.survey(this, reply);
        }
    }

    /** The steps that follow a survey, in order. */
    enum Stage {
        FENCE,
        CONFIRM,
        REAP
    }

    /** Take this step for these keys, and send those that may go on to the next. */
    record Step(Stage stage, long epoch, long round, List<KeyHash> keys) implements ReapRequest<List<KeyHash>> {
        private static final List<Stage> STAGES = List.of(Stage.values());

        @Override
        public void encode(Encoder out) {
            KEYS.encoder()
                    .accept(
                            keys,
                            out.u8(1).u8(STAGES.indexOf(stage)).varint(epoch).varint(round));
        }

        @Override
        public Codec<List<KeyHash>> answer() {
            return KEYS;
        }

        @Override
        public void askOf(Sexton sexton, Reply<List<KeyHash>> reply) {
            sexton.step(this, reply);
        }
    }

    /** What a node knows of a key that it holds otherwise than the asker, or not at all. */
    record Known(Bytes key, CausalContext context) {}

    /** Send what you know of those of these keys that you hold otherwise. Refused by a node whose word proves nothing. */
    record Vouch(List<KeyHash> keys) implements ReapRequest<List<Known>> {
        private static final Codec<List<Known>> KNOWN = new Codec<>(
                (known, out) -> out.list(known, (each, to) -> each.context.encode(to.bytes(each.key))),
                in -> in.list(each -> new Known(each.bytes(), CausalContext.decode(each))));

        @Override
        public void encode(Encoder out) {
            KEYS.encoder().accept(keys, out.u8(2));
        }

        @Override
        public Codec<List<Known>> answer() {
            return KNOWN;
        }

        @Override
        public void askOf(Sexton sexton, Reply<List<Known>> reply) {
            sexton.vouch(this, reply);
        }
    }

    static ReapRequest<?> decode(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case 0 -> new Survey(in.varint(), in.smallVarint());
            case 1 ->
                new Step(
                        in.oneOf(Step.STAGES),
                        in.varint(),
                        in.varint(),
                        KEYS.decoder().apply(in));
            case 2 -> new Vouch(KEYS.decoder().apply(in));
            default -> throw new MalformedException("unknown request " + tag);
        };
    }
}
