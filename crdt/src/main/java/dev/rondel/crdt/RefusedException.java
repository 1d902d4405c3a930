package dev.rondel.crdt;

import org.jspecify.annotations.Nullable;

/** An operation or query that cannot be carried out. Nothing of it has been applied. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient @Nullable Field notPresent;

    public RefusedException(String problem) {
        this(problem, null);
    }

    private RefusedException(String problem, @Nullable Field notPresent) {
        super(problem, null, false, false);
        this.notPresent = notPresent;
    }

    static RefusedException notPresent(Field child) {
        return new RefusedException("'%s' is not present, and no context was given".formatted(child.name()), child);
    }

    static RefusedException tooDeep() {
        return new RefusedException("maps nest more than %d deep, which is the limit".formatted(Operation.MAX_DEPTH));
    }

    /** The member or field that a remove without a context did not find, if that was the cause. */
    public @Nullable Field notPresent() {
        return notPresent;
    }
}
