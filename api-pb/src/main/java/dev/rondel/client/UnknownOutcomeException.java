package dev.rondel.client;

import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An update was sent and not acknowledged. It may have been applied, and may yet be. */
public final class UnknownOutcomeException extends RondelException {
    private static final long serialVersionUID = 1;

    private final @Nullable UUID transactionId;

    UnknownOutcomeException(String message, @Nullable Throwable cause) {
        super(message, cause);
        this.transactionId = null;
    }

    UnknownOutcomeException(UUID transactionId, Throwable cause) {
        super(
                "transaction %s may or may not have committed; ask for its status later (%s)"
                        .formatted(transactionId, cause.getMessage()),
                cause);
        this.transactionId = transactionId;
    }

    /** For {@link Transactions#status}, if the update was a transaction. */
    public Optional<UUID> transactionId() {
        return Optional.ofNullable(transactionId);
    }
}
