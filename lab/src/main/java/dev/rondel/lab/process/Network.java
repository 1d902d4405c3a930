package dev.rondel.lab.process;

import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A network namespace for each node, joined by a bridge in this process's own. Clients always reach every node. */
public final class Network {
    private static final String SUBNET = "10.0.0.";
    private static final Pattern DROPPED = Pattern.compile("counter packets (\\d+)");

    private final Cluster cluster;

    /** Moves the nodes, which must never have started, into their namespaces. */
    public Network(Cluster cluster) throws IOException {
        if (!NetworkInterface.networkInterfaces()
                .allMatch(device -> device.getName().equals("lo")))
            throw new IllegalStateException(
                    "this sets up devices and firewall rules, so run it through lab/run-isolated, which gives it a network of its own");
        this.cluster = cluster;
        run("ip link add name switch0 up type bridge");
        run("ip address add " + SUBNET + "254/24 dev switch0");
        for (NodeProcess node : cluster.nodes()) {
            String name = namespaceOf(node);
            String address = SUBNET + (cluster.nodes().indexOf(node) + 1);
            run("ip netns add " + name);
            run("ip link add name %s master switch0 up type veth peer name eth0 netns %s".formatted(name, name));
            runIn(node, "ip address add " + address + "/24 dev eth0");
            runIn(node, "ip link set eth0 up");
            runIn(node, "ip link set lo up");
            runIn(node, "nft add table ip rondel ; add chain ip rondel cuts { type filter hook input priority 0 ; }");
            node.moveInto(Path.of("/run/netns", name), address);
        }
    }

    /** Drops every packet between the two sides. */
    public void cut(List<NodeProcess> side, List<NodeProcess> otherSide) throws IOException {
        drop(side, otherSide);
        drop(otherSide, side);
    }

    /** Drops packets in one direction only. That happens on arrival, so that a sender gets no error. */
    public void drop(List<NodeProcess> from, List<NodeProcess> to) throws IOException {
        String senders = from.stream().map(node -> node.pb().getHostString()).collect(Collectors.joining(","));
        for (NodeProcess node : to)
            runIn(node, "nft add rule ip rondel cuts ip saddr { %s } counter drop".formatted(senders));
    }

    /** Ends all cuts, and returns how many packets they dropped. */
    public long mend() throws IOException {
        long dropped = 0;
        for (NodeProcess node : cluster.nodes()) {
            dropped += DROPPED.matcher(runIn(node, "nft list chain ip rondel cuts"))
                    .results()
                    .mapToLong(rule -> Long.parseLong(rule.group(1)))
                    .sum();
            runIn(node, "nft flush chain ip rondel cuts");
        }
        return dropped;
    }

    private static String namespaceOf(NodeProcess node) {
        return node.directory().getFileName().toString();
    }

    private String runIn(NodeProcess node, String command) throws IOException {
        return run("nsenter --net=/run/netns/" + namespaceOf(node) + " " + command);
    }

    private String run(String command) throws IOException {
        return Child.run(
                new ProcessBuilder(command.split(" ")), cluster.directory().resolve("network"));
    }
}
