package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.AdminReq;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Login;
import dev.rondel.pb.MessageCode;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The way into a cluster. Make one, share it between threads, and close it at the end.
 *
 * <p>Each call has a blocking form, and one ending in {@code Async} whose future completes on a thread of the client.
 * Callbacks there must not block. Failures are {@link RondelException}s.
 */
public final class RondelClient implements AutoCloseable {
    private static final int DEFAULT_PORT = 8087;
    private static final Pattern ADDRESS = Pattern.compile("([\\w.-]+|\\[[^\\]]+\\])(?::(\\d{1,5}))?");

    private final Session session;

    private RondelClient(Session session) {
        this.session = session;
    }

    /** Connects with the default settings. Each contact point is {@code HOST} or {@code HOST:PORT}. */
    public static RondelClient connect(String... contactPoints) {
        return builder().contactPoints(contactPoints).connect();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** A bucket of the default type. */
    public Bucket bucket(String name) {
        return bucket("default", name);
    }

    public Bucket bucket(String type, String name) {
        return type(type).bucket(name);
    }

    public BucketType type(String name) {
        return type(ByteString.copyFromUtf8(name));
    }

    public BucketType type(ByteString name) {
        return new BucketType(session, name);
    }

    /**
     * Runs {@code body} on this thread as one serializable transaction, and returns its result. After a conflict it
     * runs again, so it should have no effects but those on its {@link Transaction}. If it throws, nothing is written.
     */
    public <T extends @Nullable Object> T transact(Function<Transaction, T> body) {
        return Futures.awaitRunning(
                caller -> transactions().transact(body.andThen(CompletableFuture::completedFuture), caller));
    }

    /** The transaction commits once the future from {@code body} completes. */
    public <T> CompletableFuture<T> transactAsync(Function<Transaction, ? extends CompletionStage<T>> body) {
        return transactions().transact(body, Runnable::run);
    }

    public Transactions transactions() {
        return new Transactions(session);
    }

    public Datasets datasets() {
        return new Datasets(this);
    }

    /** The members' PB addresses, or the contact points if there is no discovery. */
    public List<InetSocketAddress> nodes() {
        return session.router().members().stream().map(Node::address).toList();
    }

    /** The node that a request for this key would be sent to now. */
    public InetSocketAddress nodeFor(Key key) {
        return session.router().plan(key).getFirst().address();
    }

    public void ping() {
        Futures.await(this::pingAsync);
    }

    public CompletableFuture<Void> pingAsync() {
        return Futures.discarding(session.router().send(session.router().ping()));
    }

    /** Runs the words that follow {@code rondel admin} on any one node. A command that fails is a reply, not ok. */
    public AdminResp admin(String... words) {
        return Futures.await(() -> adminAsync(words));
    }

    public CompletableFuture<AdminResp> adminAsync(String... words) {
        AdminReq request = AdminReq.newBuilder().addAllWords(List.of(words)).build();
        return session.send(MessageCode.ADMIN_REQ, request, AdminResp.parser(), Request.Effect.ONCE, null);
    }

    /** Closes the connections. Requests still in flight fail. */
    @Override
    public void close() {
        session.router().close();
    }

    /** The settings of a client. */
    public static final class Builder {
        private final List<InetSocketAddress> contactPoints = new ArrayList<>();
        private Options options = Options.DEFAULT;
        private Duration connectTimeout = Duration.ofSeconds(5);
        private @Nullable Login login;
        private boolean discovery = true;

        private Builder() {}

        /** Each is {@code HOST} or {@code HOST:PORT}. With none, the client tries 127.0.0.1:8087. */
        public Builder contactPoints(String... addresses) {
            for (String address : addresses) contactPoint(parse(address));
            return this;
        }

        public Builder contactPoint(InetSocketAddress address) {
            contactPoints.add(InetSocketAddress.createUnresolved(address.getHostString(), address.getPort()));
            return this;
        }

        /** The options of every request, unless a bucket has its own. */
        public Builder options(UnaryOperator<Options> change) {
            options = change.apply(options);
            return this;
        }

        /** How long to wait for a node to accept a connection. The default is 5 s. */
        public Builder connectTimeout(Duration limit) {
            connectTimeout = limit;
            return this;
        }

        /** Starts TLS and logs in on every connection, as a cluster with security on requires. */
        public Builder login(@Nullable Login credentials) {
            login = credentials;
            return this;
        }

        /** With false, the client uses its contact points alone, as it must behind a proxy. */
        public Builder discovery(boolean enabled) {
            discovery = enabled;
            return this;
        }

        /** Returns once a node has answered. */
        public RondelClient connect() {
            return Futures.await(this::connectAsync);
        }

        public CompletableFuture<RondelClient> connectAsync() {
            List<InetSocketAddress> addresses = contactPoints.isEmpty() ? List.of(parse("127.0.0.1")) : contactPoints;
            Router router = new Router(addresses, new Dialer(connectTimeout, login), discovery);
            RondelClient client = new RondelClient(new Session(router, new RemoveBatcher(), options));
            return router.start().thenApply(started -> client).whenComplete((_, failure) -> {
                if (failure != null) router.close();
            });
        }

        private static InetSocketAddress parse(String address) {
            Matcher parts = ADDRESS.matcher(address.strip());
            if (!parts.matches())
                throw new IllegalArgumentException("'%s' is not HOST or HOST:PORT".formatted(address));
            return InetSocketAddress.createUnresolved(
                    parts.group(1), parts.group(2) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(2)));
        }
    }
}
