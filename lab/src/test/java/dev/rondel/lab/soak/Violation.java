package dev.rondel.lab.soak;

/** A client saw what Rondel promises cannot happen. */
final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    Violation(String evidence) {
        super(evidence);
    }
}
