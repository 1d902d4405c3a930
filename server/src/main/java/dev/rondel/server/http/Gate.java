package dev.rondel.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.server.security.Caller;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Work;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides which of one connection's requests may run: none that a foreign web page made, and only what is granted. */
final class Gate {
    private static final String BASIC = "Basic ";

    /** A connection keeps its last Host and Authorization, so they may be no longer than this. */
    private static final int MAX_KEPT_BYTES = 1024;

    private static final CompletableFuture<Optional<Caller>> NOBODY =
            CompletableFuture.completedFuture(Optional.empty());

    private final Security security;
    private final Channel channel;
    private @Nullable String acceptedHost;
    private @Nullable String acceptedCredentials;
    private CompletableFuture<Optional<Caller>> login = NOBODY;

    Gate(Security security, Channel channel) {
        this.security = security;
        this.channel = channel;
    }

    /** Takes the head of the next request, and starts on its login while the body arrives. */
    void begin(HttpRequest head) {
        refuseForeignHost(toKeep(head, "Host"));
        if (!security.isOn() || !isSecured()) return;
        String credentials = toKeep(head, "Authorization");
        Caller last = caller();
        if (last != null && Objects.equals(credentials, acceptedCredentials) && security.isValid(last)) return;
        acceptedCredentials = credentials;
        login = logIn(credentials);
    }

    /** The answer to a request that is already known to come from no user, which spares reading its body. */
    @Nullable
    Answer earlyRefusal() {
        boolean isKnown = login.isDone() && !login.isCompletedExceptionally();
        return security.isOn() && isKnown && caller() == null ? challenge(Delivery.LAST) : null;
    }

    Work guard(Work work, Delivery delivery) {
        if (!security.isOn() || work.need().equals(Need.NOTHING)) return work;
        CompletableFuture<Optional<Caller>> ownLogin = login;
        return work.doing(() -> ownLogin.thenCompose(caller -> {
            if (caller.isEmpty()) return CompletableFuture.completedFuture(challenge(delivery));
            security.require(caller.get(), work.need());
            return work.task().get();
        }));
    }

    private static @Nullable String toKeep(HttpRequest head, String name) {
        String value = head.headers().get(name);
        if (value == null || value.length() <= MAX_KEPT_BYTES) return value;
        throw RequestException.invalid("the %s header may take at most %d bytes".formatted(name, MAX_KEPT_BYTES));
    }

    private @Nullable Caller caller() {
        return login.isCompletedExceptionally()
                ? null
                : login.getNow(Optional.empty()).orElse(null);
    }

    private CompletableFuture<Optional<Caller>> logIn(@Nullable String credentials) {
        if (credentials == null) {
            String user = Security.certifiedName(channel);
            return user == null ? NOBODY : security.logIn(user, new byte[0], channel);
        }
        if (!credentials.regionMatches(true, 0, BASIC, 0, BASIC.length())) return NOBODY;
        try {
            byte[] decoded = Base64.getDecoder()
                    .decode(credentials.substring(BASIC.length()).strip());
            String[] parts = new String(decoded, UTF_8).split(":", 2);
            return parts.length < 2 ? NOBODY : security.logIn(parts[0], parts[1].getBytes(UTF_8), channel);
        } catch (IllegalArgumentException notBase64) {
            return NOBODY;
        }
    }

    private Answer challenge(Delivery delivery) {
        if (!isSecured()) {
            return new Response(delivery, HttpResponseStatus.UPGRADE_REQUIRED)
                    .text("Security is enabled; use HTTPS, on this same port\n");
        }
        return new Response(delivery, HttpResponseStatus.UNAUTHORIZED)
                .header("WWW-Authenticate", "Basic realm=\"Riak\"")
                .text("Unauthorized\n");
    }

    private boolean isSecured() {
        return channel.pipeline().get(SslHandler.class) != null;
    }

    /**
     * A page's site can point its own name at loopback, and the browser then takes the node for that site. Such a
     * request bears the site's name, never an address. Over TLS the node's certificate would give it away.
     */
    private void refuseForeignHost(@Nullable String host) {
        if (host == null || host.equals(acceptedHost)) return;
        String name = host.replaceFirst(":\\d*$", "");
        boolean isOwn = name.equalsIgnoreCase("localhost")
                || NetUtil.isValidIpV4Address(name)
                || NetUtil.isValidIpV6Address(name);
        if (!isOwn
                && !isSecured()
                && ((InetSocketAddress) channel.localAddress()).getAddress().isLoopbackAddress())
            throw RequestException.forbidden(
                    "Refused: the Host header names another site; use localhost or an address");
        acceptedHost = host;
    }
}
