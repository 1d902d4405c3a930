package dev.rondel.tools;

import dev.rondel.config.Endpoint;
import dev.rondel.config.NodeSettings;
import dev.rondel.ring.NodeId;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.Map;

/** Finds a busy port before a node is half started, and names it with the setting that moves it. */
final class Ports {
    private final Map<Endpoint, String> users = new HashMap<>();

    /** Checks that each port of the node is free, and is not meant for a node checked before. */
    void claim(NodeSettings settings, String advice) {
        NodeId id = settings.nodeName(NodeId::parse);
        claim(settings.pbListener(), "listener.protobuf.internal of " + id, advice);
        claim(settings.httpListener(), "listener.http.internal of " + id, advice);
        claim(new Endpoint(id.host(), id.port()), "nodename " + id, advice);
        claim(new Endpoint(id.host(), settings.gossipPort()), "gossip.port of " + id, advice);
    }

    private void claim(Endpoint endpoint, String user, String advice) {
        if (endpoint.port() == 0) return;
        String other = users.put(endpoint, user);
        if (other != null) {
            throw CommandFailure.mistake("%s is named twice: by %s and by %s".formatted(endpoint, other, user));
        }
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(endpoint.address());
        } catch (IOException e) {
            throw CommandFailure.failed(
                    "cannot listen on %s (%s): %s. %s".formatted(endpoint, user, e.getMessage(), advice));
        }
    }
}
