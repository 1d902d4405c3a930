package dev.rondel.tools;

import dev.rondel.config.NodeSettings;
import dev.rondel.ring.NodeId;

/** One node of a {@code dev} cluster. */
record DevNode(NodeDirectory home, NodeSettings settings) {
    NodeId id() {
        return settings.nodeName(NodeId::parse);
    }
}
