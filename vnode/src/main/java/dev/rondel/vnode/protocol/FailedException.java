package dev.rondel.vnode.protocol;

import dev.rondel.vnode.Failure;

/** Ends a vnode's work on a request, before anything of it has been applied. */
final class FailedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Failure failure;

    FailedException(Failure failure) {
        super(failure.message(), null, false, false);
        this.failure = failure;
    }

    static FailedException unavailable(String problem) {
        return new FailedException(Failure.of(Failure.Reason.UNAVAILABLE, problem));
    }

    Failure failure() {
        return failure;
    }
}
