package dev.rondel.server.security;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Outcome;
import dev.rondel.server.service.RequestException;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides who a client is and what it may do, by the {@link Policy} in the metadata log. Used only on the loop. */
public final class Security {
    public static final String LOG_IN_FIRST = "Security is enabled, please authenticate first";

    private static final Logger LOG = LoggerFactory.getLogger(Security.class);
    private static final String ENTRY = "security";
    private static final long COMPLAINT_GAP_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** What a node that has certificates needs besides. */
    private record Means(NodeTls tls, Passwords passwords, boolean mustStayOn) {}

    private final Cluster cluster;
    private final @Nullable Means means;
    private @Nullable Bytes stored;
    private Policy policy = Policy.decode(null);
    private long nextComplaintNanos = System.nanoTime();

    private Security(Cluster cluster, @Nullable Means means) {
        this.cluster = cluster;
        this.means = means;
    }

    /** For a node that has no certificates, and so serves anyone. */
    public static Security off(Cluster cluster) {
        return new Security(cluster, null);
    }

    /** For a node that has certificates. If it must stay on, it demands logins whatever the policy says. */
    public static Security on(Cluster cluster, Executor loop, NodeTls tls, boolean mustStayOn) {
        return new Security(cluster, new Means(tls, new Passwords(loop), mustStayOn));
    }

    public boolean isOn() {
        return means != null && (means.mustStayOn || policy().isEnabled());
    }

    public boolean hasCertificates() {
        return means != null;
    }

    public boolean mustStayOn() {
        return means != null && means.mustStayOn;
    }

    /** Whether the cluster has been set up to demand logins, which this node cannot check. */
    public boolean lacksCertificates() {
        return means == null && policy().isEnabled() && stored != null;
    }

    public Policy policy() {
        Bytes latest = cluster.state().entries().get(ENTRY);
        if (!Objects.equals(latest, stored)) policy = Policy.decode(latest);
        stored = latest;
        return policy;
    }

    /** The server's end of TLS for one client. */
    public SslHandler newTlsHandler() {
        return means().tls.forClient(policy().ciphers());
    }

    /** The common name in the certificate that the client showed, if it showed one. */
    public static @Nullable String certifiedName(Channel channel) {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        return tls == null ? null : NodeTls.peerName(tls.engine().getSession());
    }

    /** Completes on the loop, and at once for a password that has passed before. It is empty if the login fails. */
    public CompletableFuture<Optional<Caller>> logIn(String user, byte[] password, Channel channel) {
        InetAddress from = ((InetSocketAddress) channel.remoteAddress()).getAddress();
        Policy.Proof proof = policy().proofFor(user, from);
        CompletableFuture<Boolean> check = switch (proof == null ? Source.Method.PASSWORD : proof.method()) {
            case TRUST -> CompletableFuture.completedFuture(true);
            case CERTIFICATE -> CompletableFuture.completedFuture(user.equals(certifiedName(channel)));
            case PASSWORD -> means().passwords.check(proof == null ? "" : proof.passwordHash(), password);
        };
        return check.thenApply(passed -> {
            if (passed && proof != null) return Optional.of(new Caller(user, from, proof));
            complain(user, from, proof);
            return Optional.empty();
        });
    }

    /** An unknown name is not logged, as it may be a password typed in the wrong place. */
    private void complain(String user, InetAddress from, Policy.@Nullable Proof proof) {
        if (System.nanoTime() - nextComplaintNanos < 0) return;
        nextComplaintNanos = System.nanoTime() + COMPLAINT_GAP_NANOS;
        String address = from.getHostAddress();
        if (proof == null) LOG.warn("Refused a login from {}: no such user, or no source for it there", address);
        else LOG.warn("Refused a login from {}: {} did not show the right {}", address, user, proof.method());
    }

    public boolean isValid(Caller caller) {
        return caller.isValidUnder(policy());
    }

    /** Throws a {@link RequestException} unless the caller meets the need. */
    public void require(Caller caller, Need need) {
        caller.require(need, policy());
    }

    /** Completes on the loop. */
    public CompletableFuture<String> hash(String password) {
        return means().passwords.hash(password);
    }

    /** Makes the whole edit, or none of it, to the latest policy that the cluster agrees on. */
    public void edit(Consumer<Policy> edit, Consumer<Outcome> reply) {
        AtomicReference<@Nullable String> refusal = new AtomicReference<>();
        cluster.setEntry(
                ENTRY,
                state -> {
                    Bytes before = state.entries().get(ENTRY);
                    try {
                        refusal.set(null);
                        Policy edited = Policy.decode(before);
                        edit.accept(edited);
                        return edited.encode();
                    } catch (IllegalArgumentException refused) {
                        refusal.set(refused.getMessage());
                        return before;
                    }
                },
                outcome -> {
                    String reason = refusal.get();
                    reply.accept(reason == null ? outcome : new Outcome(Outcome.Kind.REFUSED, reason, reason));
                });
    }

    private Means means() {
        return requireNonNull(means);
    }
}
