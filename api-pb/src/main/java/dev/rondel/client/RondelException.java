package dev.rondel.client;

import org.jspecify.annotations.Nullable;

/** A call failed. The subclass says why, and whether anything may have changed. */
public abstract class RondelException extends RuntimeException {
    private static final long serialVersionUID = 1;

    RondelException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
