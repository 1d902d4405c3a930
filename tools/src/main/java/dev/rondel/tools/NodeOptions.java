package dev.rondel.tools;

import dev.rondel.config.Endpoint;
import dev.rondel.config.Words;
import java.time.Duration;
import picocli.CommandLine.Option;

/** A picocli mixin: which node a command asks, and how long it waits. */
public final class NodeOptions {
    public static final String ADVICE = "Is a node running, and is that its PB port? Name another with --node.";

    static final String USUAL_NODE = "127.0.0.1:8087";

    @Option(names = "--node", paramLabel = "HOST:PBPORT", description = "The node to ask (${DEFAULT-VALUE}).")
    String node = USUAL_NODE;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for an answer (${DEFAULT-VALUE}).")
    int timeoutSeconds = 60;

    public Endpoint endpoint() {
        return endpoint("--node", node);
    }

    public Duration timeout() {
        if (timeoutSeconds >= 1 && timeoutSeconds <= 86_400) return Duration.ofSeconds(timeoutSeconds);
        throw CommandFailure.mistake("--timeout takes 1 to 86400 seconds");
    }

    public static Endpoint endpoint(String option, String text) {
        Endpoint endpoint = Endpoint.parse(text);
        if (endpoint != null) return endpoint;
        throw CommandFailure.mistake(
                "%s takes HOST:PBPORT, such as 127.0.0.1:8087, not '%s'".formatted(option, Words.shown(text)));
    }
}
