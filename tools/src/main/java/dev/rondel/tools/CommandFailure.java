package dev.rondel.tools;

/** Ends a command with a message for the user and no stack trace. */
public final class CommandFailure extends RuntimeException {
    public static final int FAILED = 1;
    public static final int MISTAKE = 2;
    public static final int UNREACHABLE = 3;
    public static final int ABSENT = 4;
    public static final int SIBLINGS = 5;
    public static final int CONDITION_FAILED = 6;

    /** What a shell reports of a program that SIGPIPE ended. */
    public static final int OUTPUT_CLOSED = 141;

    private static final long serialVersionUID = 1;

    public final int exitCode;

    public CommandFailure(int exitCode, String message) {
        super(message);
        this.exitCode = exitCode;
    }
}
