package dev.rondel.ring;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A node's name, which also says where its link listens: {@code name@host}, with {@code :port} unless 8099. */
public record NodeId(String name, String host, int port) implements Comparable<NodeId> {
    public static final int DEFAULT_PORT = 8099;

    private static final Pattern FORM = Pattern.compile("([\\w.-]+)@([\\w.-]+|\\[[\\p{XDigit}:]+])(?::(\\d{1,5}))?");

    /** Equal names then share their strings, which makes them quick to compare. */
    public NodeId {
        name = name.intern();
        host = host.intern();
    }

    public static NodeId parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (parts.matches()) {
            int port = parts.group(3) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(3));
            if (port > 0 && port <= 0xffff) return new NodeId(parts.group(1), parts.group(2), port);
        }
        throw new IllegalArgumentException(
                "'%s' is not a node name; write NAME@HOST or NAME@HOST:PORT".formatted(text));
    }

    public static NodeId decode(Decoder in) {
        return new NodeId(in.text(), in.text(), in.smallVarint());
    }

    public void encode(Encoder out) {
        out.text(name).text(host).varint(port);
    }

    /** A request compares nodes dozens of times, and mostly with themselves. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other == this
                || (other instanceof NodeId that
                        && port == that.port
                        && host.equals(that.host)
                        && name.equals(that.name));
    }

    @Override
    public int hashCode() {
        return (name.hashCode() * 31 + host.hashCode()) * 31 + port;
    }

    @Override
    public int compareTo(NodeId other) {
        if (!name.equals(other.name)) return name.compareTo(other.name);
        return host.equals(other.host) ? Integer.compare(port, other.port) : host.compareTo(other.host);
    }

    @Override
    public String toString() {
        return name + "@" + host + (port == DEFAULT_PORT ? "" : ":" + port);
    }
}
