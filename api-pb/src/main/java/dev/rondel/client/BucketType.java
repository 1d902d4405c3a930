package dev.rondel.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.pb.RpbGetBucketResp;
import dev.rondel.pb.RpbGetBucketTypeReq;
import dev.rondel.pb.RpbListBucketsReq;
import dev.rondel.pb.RpbListBucketsResp;
import dev.rondel.pb.RpbSetBucketTypeReq;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** A family of buckets that share properties. */
public final class BucketType {
    private final Session session;
    private final ByteString name;

    BucketType(Session session, ByteString name) {
        this.session = session;
        this.name = name;
    }

    public Bucket bucket(String bucket) {
        return bucket(ByteString.copyFromUtf8(bucket));
    }

    public Bucket bucket(ByteString bucket) {
        return new Bucket(session, name, bucket);
    }

    /** The names of the buckets that hold keys. */
    public List<ByteString> buckets() {
        return Futures.await(this::bucketsAsync);
    }

    public CompletableFuture<List<ByteString>> bucketsAsync() {
        var request = RpbListBucketsReq.newBuilder()
                .setType(name)
                .setTimeout(session.options().timeoutMillis())
                .build();
        return session.read(MessageCode.LIST_BUCKETS_REQ, request, RpbListBucketsResp.parser(), null)
                .thenApply(RpbListBucketsResp::getBucketsList);
    }

    public RpbBucketProps properties() {
        return Futures.await(this::propertiesAsync);
    }

    public CompletableFuture<RpbBucketProps> propertiesAsync() {
        var request = RpbGetBucketTypeReq.newBuilder().setType(name).build();
        return session.send(
                        MessageCode.GET_BUCKET_TYPE_REQ,
                        request,
                        MessageCode.GET_BUCKET_RESP,
                        RpbGetBucketResp.parser(),
                        Request.Effect.READ,
                        null)
                .thenApply(RpbGetBucketResp::getProps);
    }

    /** Changes the properties that {@code change} sets, and leaves the rest. */
    public void setProperties(UnaryOperator<RpbBucketProps.Builder> change) {
        Futures.await(() -> setPropertiesAsync(change));
    }

    public CompletableFuture<Void> setPropertiesAsync(UnaryOperator<RpbBucketProps.Builder> change) {
        var request = RpbSetBucketTypeReq.newBuilder()
                .setType(name)
                .setProps(change.apply(RpbBucketProps.newBuilder()))
                .build();
        return Futures.discarding(session.send(
                MessageCode.SET_BUCKET_TYPE_REQ,
                request,
                MessageCode.SET_BUCKET_RESP,
                Empty.parser(),
                Request.Effect.IDEMPOTENT,
                null));
    }
}
