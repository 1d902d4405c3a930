package dev.rondel.tools;

/** Ends a command with a message for the user and no stack trace. */
final class CommandFailure extends RuntimeException {
    static final int FAILED = 1;
    static final int MISTAKE = 2;
    static final int UNREACHABLE = 3;

    private static final long serialVersionUID = 1;

    final int exitCode;

    CommandFailure(int exitCode, String message) {
        super(message);
        this.exitCode = exitCode;
    }
}
