package dev.rondel.lab.history;

import dev.rondel.lab.process.Child;
import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;

/** The network and the wall clocks of real nodes, changed from outside with nftables and libfaketime. */
final class Surroundings {
    private final Cluster cluster;

    /** Gives each node, before its first start, a loopback address and a clock of its own. */
    Surroundings(Cluster cluster, String libfaketime) throws IOException {
        if (!NetworkInterface.networkInterfaces()
                .allMatch(device -> device.getName().equals("lo")))
            throw new IllegalStateException(
                    "this sets firewall rules, so run it through lab/check-txn, which gives it a network of its own");
        this.cluster = cluster;
        for (NodeProcess node : cluster.nodes()) {
            Path conf = node.directory().resolve("rondel.conf");
            Files.writeString(conf, Files.readString(conf).replace("@127.0.0.1:", "@" + hostOf(node) + ":"));
            skewClock(node, 0);
            node.environment()
                    .putAll(Map.of(
                            "LD_PRELOAD", libfaketime,
                            "FAKETIME_TIMESTAMP_FILE", clockOf(node).toString(),
                            "FAKETIME_CACHE_DURATION", "1",
                            "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                            // With this workaround on, the JVM's timed waits end at once.
                            "FAKETIME_FORCE_MONOTONIC_FIX", "0"));
        }
        nft("add table ip rondel; add chain ip rondel cuts { type filter hook input priority 0; }");
    }

    /** Drops every packet between the node and those others. Clients still reach them all. */
    void cut(NodeProcess node, List<NodeProcess> others) throws IOException {
        String rule = "add rule ip rondel cuts ip saddr %s ip daddr %s drop";
        for (NodeProcess other : others) {
            nft(rule.formatted(hostOf(node), hostOf(other)) + "; " + rule.formatted(hostOf(other), hostOf(node)));
        }
    }

    void mend() throws IOException {
        nft("flush chain ip rondel cuts");
    }

    /** The node's clock jumps within a second. */
    void skewClock(NodeProcess node, long seconds) throws IOException {
        Path draft = Files.writeString(node.directory().resolve("clock.new"), "%+d%n".formatted(seconds));
        Files.move(draft, clockOf(node), StandardCopyOption.ATOMIC_MOVE);
    }

    private static Path clockOf(NodeProcess node) {
        return node.directory().resolve("clock");
    }

    private String hostOf(NodeProcess node) {
        return "127.0.1." + (cluster.nodes().indexOf(node) + 1);
    }

    private void nft(String commands) throws IOException {
        Child.run(new ProcessBuilder("nft", commands), cluster.directory());
    }
}
