package dev.rondel.vnode;

import java.util.function.Consumer;

/** Takes the one answer to a request. */
public interface Reply<T> {
    void ok(T result);

    void failed(Failure failure);

    static <T> Reply<T> of(Consumer<T> onResult, Consumer<Failure> onFailure) {
        return new Reply<>() {
            @Override
            public void ok(T result) {
                onResult.accept(result);
            }

            @Override
            public void failed(Failure failure) {
                onFailure.accept(failure);
            }
        };
    }
}
