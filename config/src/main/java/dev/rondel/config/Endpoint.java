package dev.rondel.config;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A host and a TCP port. An IPv6 host keeps its brackets. */
public record Endpoint(String host, int port) {
    private static final Pattern FORM = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:]+]):(\\d{1,5})");

    /** Reads {@code HOST:PORT}; null for any other text. */
    public static @Nullable Endpoint parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) return null;
        int port = Integer.parseInt(parts.group(2));
        return port > 0xffff ? null : new Endpoint(parts.group(1), port);
    }

    /** Looks the host up. */
    public InetSocketAddress address() {
        return new InetSocketAddress(host, port);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
