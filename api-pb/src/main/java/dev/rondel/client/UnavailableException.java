package dev.rondel.client;

import org.jspecify.annotations.Nullable;

/** No node could be reached, or none could serve the request. Nothing changed, so it is safe to try again. */
public final class UnavailableException extends RondelException {
    private static final long serialVersionUID = 1;

    UnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
