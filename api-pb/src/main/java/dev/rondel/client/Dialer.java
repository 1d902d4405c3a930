package dev.rondel.client;

import dev.rondel.pb.Connection;
import dev.rondel.pb.Login;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Opens connections. */
record Dialer(Duration timeout, @Nullable Login login) {
    /** Looks the host up anew each time, as a node may come back at another address. */
    Connection open(InetSocketAddress node) throws IOException {
        return Connection.open(new InetSocketAddress(node.getHostString(), node.getPort()), timeout, login);
    }
}
