package dev.rondel.client;

/** The key was not as a conditional write required. Nothing changed. */
public final class ConditionFailedException extends RondelException {
    private static final long serialVersionUID = 1;

    ConditionFailedException(String message) {
        super(message, null);
    }
}
