package dev.rondel.config;

/** Settings that were refused. Each line of the message gives a place, a name and what is allowed. */
public final class InvalidSettingsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InvalidSettingsException(String problems) {
        super(problems);
    }
}
