package dev.rondel.tools;

import dev.rondel.config.Endpoint;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.Login;
import java.io.IOException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The node that admin commands go to, and how to reach it. */
record Target(Endpoint endpoint, Duration timeout, @Nullable Login login) {
    Connection connect() throws IOException {
        return Connection.open(endpoint.address(), timeout, login);
    }

    /** Runs one command over a connection of its own. */
    AdminResp ask(List<String> words) throws IOException {
        try (Connection connection = connect()) {
            return connection.admin(words);
        }
    }

    /** What to tell the user of a failure to connect or to ask. */
    CommandFailure failure(IOException cause) {
        return switch (cause) {
            case ErrorReplyException _ -> CommandFailure.failed(endpoint + " refused: " + cause.getMessage());
            case SSLException _ -> CommandFailure.failed("TLS with " + endpoint + " failed: " + cause.getMessage());
            default -> unreachable(cause);
        };
    }

    CommandFailure unreachable(IOException cause) {
        String reason = cause instanceof UnknownHostException ? "unknown host" : cause.getMessage();
        return new CommandFailure(
                CommandFailure.UNREACHABLE,
                "no answer from %s (%s). %s".formatted(endpoint, reason, NodeOptions.ADVICE));
    }
}
