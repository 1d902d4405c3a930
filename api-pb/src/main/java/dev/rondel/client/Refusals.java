package dev.rondel.client;

import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.RpbErrorResp;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;

/** Gives types to the server's errors. Riak's interface has no error codes, but fixes the wording. */
final class Refusals {
    private static final Pattern UNSERVED = Pattern.compile(
            "(timeout|overload|all_nodes_down)$|\\{\\w+_val_unsatisfied,|\\{insufficient_|internal error|the write to '");
    private static final Pattern DENIED =
            Pattern.compile("Permission denied|Authentication failed|Security is enabled");

    private Refusals() {}

    /** Only Rondel sets the flag, and only its overload promises that nothing was done. */
    static boolean didNothing(RpbErrorResp error) {
        return error.getUnavailable() && error.getErrmsg().toStringUtf8().equals("overload");
    }

    /** Whether a connection failed at its login. Before a request is sent, nothing else can be answered with an error. */
    static boolean isOfLogin(Exception failure) {
        return failure instanceof ErrorReplyException || failure instanceof SSLHandshakeException;
    }

    /** An {@link UnavailableException} from here says nothing yet of whether an update was applied. */
    static RondelException of(RpbErrorResp error) {
        String text = error.getErrmsg().toStringUtf8();
        if (error.getUnavailable() || UNSERVED.matcher(text).lookingAt()) return new UnavailableException(text, null);
        if (DENIED.matcher(text).lookingAt()) return new AccessDeniedException(text, null);
        if (text.startsWith("{precondition,")) return new ConditionFailedException(text);
        return switch (text) {
            case "match_found" -> new ConditionFailedException("the key already has a value");
            case "modified", "failed" -> new ConditionFailedException("the key has changed since it was read");
            case "notfound" -> new ConditionFailedException("the key has no value");
            case "no_type" -> new InvalidRequestException("the bucket type does not exist, or is not active");
            default -> new InvalidRequestException(text);
        };
    }
}
