package dev.rondel.client;

import org.jspecify.annotations.Nullable;

/** The login failed, a certificate was not trusted, or the user lacks a permission. Nothing changed. */
public final class AccessDeniedException extends RondelException {
    private static final long serialVersionUID = 1;

    AccessDeniedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
