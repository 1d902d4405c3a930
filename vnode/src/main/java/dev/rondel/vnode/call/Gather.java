package dev.rondel.vnode.call;

import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Asks several things at once, and waits until each has answered or failed. */
public final class Gather<K, R> {
    private final Map<K, R> answers = new LinkedHashMap<>();
    private @Nullable Failure failure;
    private int awaited;

    private Gather(int awaited) {
        this.awaited = awaited;
    }

    /** Gives the answers that came, and the first failure if there was one. */
    public static <K, R> void some(
            Collection<K> keys, BiConsumer<K, Reply<R>> ask, BiConsumer<Map<K, R>, @Nullable Failure> then) {
        Gather<K, R> gather = new Gather<>(keys.size() + 1);
        Runnable settle = () -> {
            if (--gather.awaited == 0) then.accept(gather.answers, gather.failure);
        };
        for (K key : keys) {
            ask.accept(
                    key,
                    Reply.of(
                            answer -> {
                                gather.answers.put(key, answer);
                                settle.run();
                            },
                            failure -> {
                                if (gather.failure == null) gather.failure = failure;
                                settle.run();
                            }));
        }
        settle.run();
    }

    public static <K, R> void all(Collection<K> keys, BiConsumer<K, Reply<R>> ask, Reply<Map<K, R>> reply) {
        some(keys, ask, (answers, failure) -> {
            if (failure == null) reply.ok(answers);
            else reply.failed(failure);
        });
    }
}
