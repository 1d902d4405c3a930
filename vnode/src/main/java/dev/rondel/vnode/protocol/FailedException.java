package dev.rondel.vnode.protocol;

import dev.rondel.vnode.Failure;

/** Ends a vnode's work on a request, before anything of it has been applied. */
public final class FailedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Failure failure;

    public FailedException(Failure failure) {
        super(failure.message(), null, false, false);
        this.failure = failure;
    }

    public static FailedException unavailable(String problem) {
        return new FailedException(Failure.of(Failure.Reason.UNAVAILABLE, problem));
    }

    public Failure failure() {
        return failure;
    }
}
