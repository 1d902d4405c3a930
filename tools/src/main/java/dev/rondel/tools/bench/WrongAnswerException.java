package dev.rondel.tools.bench;

/** A read succeeded but did not hold what was acknowledged. */
public final class WrongAnswerException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public WrongAnswerException(String message) {
        super(message, null, false, false);
    }
}
