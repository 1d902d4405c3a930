package dev.rondel.ring;

/** A change that the state it meets does not allow. */
final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Outcome outcome;

    RefusedException(Outcome outcome) {
        super(outcome.message());
        this.outcome = outcome;
    }

    RefusedException(String reason) {
        this(Outcome.refused(reason));
    }

    Outcome outcome() {
        return outcome;
    }
}
