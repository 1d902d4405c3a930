package dev.rondel.tools;

import java.io.IOException;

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

    /** The command was refused, or could not be done. */
    public static CommandFailure failed(String message) {
        return new CommandFailure(FAILED, message);
    }

    /** The command line or the settings are wrong. */
    public static CommandFailure mistake(String message) {
        return new CommandFailure(MISTAKE, message);
    }

    /** A reader that has had enough, as {@code head} does, is no cause for a message. */
    public static CommandFailure unwritten(IOException cause) {
        return "Broken pipe".equals(cause.getMessage())
                ? new CommandFailure(OUTPUT_CLOSED, "")
                : failed("cannot write the output: " + cause.getMessage());
    }
}
