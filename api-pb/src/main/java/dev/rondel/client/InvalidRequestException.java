package dev.rondel.client;

/** The server refused the request as it stands, and changed nothing. Sending it again will not help. */
public final class InvalidRequestException extends RondelException {
    private static final long serialVersionUID = 1;

    InvalidRequestException(String message) {
        super(message, null);
    }
}
