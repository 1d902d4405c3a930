package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.rondel.pb.Connection;
import dev.rondel.pb.DtFetchReq;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.Login;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.Quorums;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbGetBucketReq;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbListBucketsReq;
import dev.rondel.pb.RpbListBucketsResp;
import dev.rondel.pb.RpbListKeysReq;
import dev.rondel.pb.RpbListKeysResp;
import dev.rondel.tools.CommandFailure;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Reads a cluster with Riak's own messages and no others. Each thread that is reading has a connection to itself. */
final class RiakSource implements Closeable {
    private static final ByteString LEGACY_COUNTER = ByteString.copyFromUtf8("application/riak_counter");

    private interface Call<T> {
        T on(Connection connection) throws IOException;
    }

    private final InetSocketAddress node;
    private final Duration timeout;
    private final @Nullable Login login;
    private final Queue<Connection> opened = new ConcurrentLinkedQueue<>();
    private final Queue<Connection> idle = new ConcurrentLinkedQueue<>();

    RiakSource(InetSocketAddress node, Duration timeout, @Nullable Login login) {
        this.node = node;
        this.timeout = timeout;
        this.login = login;
    }

    RpbBucketProps properties(BucketName bucket) {
        return call(connection -> connection.bucketProps(RpbGetBucketReq.newBuilder()
                .setType(bucket.type())
                .setBucket(bucket.name())
                .build()));
    }

    List<BucketName> buckets(ByteString type) {
        var request = RpbListBucketsReq.newBuilder()
                .setType(type)
                .setStream(true)
                .setTimeout(Integer.MAX_VALUE)
                .build();
        Set<BucketName> found = new LinkedHashSet<>();
        stream(
                MessageCode.LIST_BUCKETS_REQ,
                request,
                MessageCode.LIST_BUCKETS_RESP,
                RpbListBucketsResp.parser(),
                batch -> {
                    for (ByteString name : batch.getBucketsList()) found.add(new BucketName(type, name));
                    return batch.getDone();
                });
        return List.copyOf(found);
    }

    void keys(BucketName bucket, Consumer<ByteString> each) {
        // The timeout here is for the whole listing. The connection's bounds each silence.
        var request = RpbListKeysReq.newBuilder()
                .setType(bucket.type())
                .setBucket(bucket.name())
                .setTimeout(Integer.MAX_VALUE)
                .build();
        stream(MessageCode.LIST_KEYS_REQ, request, MessageCode.LIST_KEYS_RESP, RpbListKeysResp.parser(), batch -> {
            batch.getKeysList().forEach(each);
            return batch.getDone();
        });
    }

    /** Nothing if the key has been deleted since it was listed. A replica that lacks the key does not count. */
    Stream<Item> read(BucketName bucket, ByteString key, @Nullable DataType kind) {
        if (kind != null) return fetch(bucket, key);
        var get = RpbGetReq.newBuilder()
                .setType(bucket.type())
                .setBucket(bucket.name())
                .setKey(key)
                .setR(Quorums.QUORUM)
                .setNotfoundOk(false)
                .build();
        Predicate<RpbContent> isLegacyCounter =
                content -> bucket.isUntyped() && content.getContentType().equals(LEGACY_COUNTER);
        return Item.found(
                key,
                call(connection -> connection.get(get)).getContentList(),
                isLegacyCounter,
                counter -> fetch(bucket, key));
    }

    @Override
    public void close() throws IOException {
        for (Connection connection : opened) connection.close();
    }

    private Stream<Item> fetch(BucketName bucket, ByteString key) {
        DtFetchResp reply = call(connection -> connection.fetch(DtFetchReq.newBuilder()
                .setType(bucket.type())
                .setBucket(bucket.name())
                .setKey(key)
                .setR(Quorums.QUORUM)
                .setNotfoundOk(false)
                .setIncludeContext(false)
                .build()));
        return reply.hasValue() ? Stream.of(Item.dataType(key, reply.getType(), reply.getValue())) : Stream.empty();
    }

    private <M> void stream(
            MessageCode code, MessageLite request, MessageCode replyCode, Parser<M> parser, Predicate<M> takeUntil) {
        call(connection -> {
            connection.send(code, request);
            connection.flush();
            M batch;
            do batch = connection.receive().expect(replyCode).parse(parser);
            while (!takeUntil.test(batch));
            return batch;
        });
    }

    private <T> T call(Call<T> call) {
        try {
            Connection connection = idle.poll();
            if (connection == null) {
                connection = Connection.open(node, timeout, login);
                opened.add(connection);
            }
            T result = call.on(connection);
            idle.add(connection);
            return result;
        } catch (ErrorReplyException | SSLException e) {
            throw DataCommand.refusal("the source refused: " + e.getMessage());
        } catch (IOException e) {
            String reason = e instanceof UnknownHostException
                    ? "unknown host"
                    : Objects.requireNonNullElse(e.getMessage(), "it closed the connection");
            throw new CommandFailure(
                    CommandFailure.UNREACHABLE,
                    Text.line("no answer from the source, %s:%d (%s)"
                            .formatted(node.getHostString(), node.getPort(), reason)));
        }
    }
}
