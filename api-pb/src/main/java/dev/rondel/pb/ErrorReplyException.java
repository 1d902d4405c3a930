package dev.rondel.pb;

import java.io.IOException;

/** The server answered with an error, whose text is this exception's message. */
public final class ErrorReplyException extends IOException {
    private static final long serialVersionUID = 1;

    ErrorReplyException(RpbErrorResp reply) {
        super(reply.getErrmsg().toStringUtf8());
    }
}
