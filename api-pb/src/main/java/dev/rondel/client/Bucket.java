package dev.rondel.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import com.google.protobuf.MessageLite;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.pb.RpbCoverageReq;
import dev.rondel.pb.RpbCoverageResp;
import dev.rondel.pb.RpbGetBucketReq;
import dev.rondel.pb.RpbGetBucketResp;
import dev.rondel.pb.RpbIndexReq;
import dev.rondel.pb.RpbListKeysReq;
import dev.rondel.pb.RpbResetBucketReq;
import dev.rondel.pb.RpbSetBucketReq;
import dev.rondel.pb.TxnScanReq;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A bucket, which hands out references to its keys. It and they are immutable, and cost no request to make. */
public final class Bucket {
    private static final String EVERY_KEY = "$bucket";

    private final Session session;
    private final ByteString type;
    private final ByteString name;

    Bucket(Session session, ByteString type, ByteString name) {
        this.session = session;
        this.type = type;
        this.name = name;
    }

    /** The same bucket with other options, as in {@code with(o -> o.w(Quorums.ALL))}. */
    public Bucket with(UnaryOperator<Options> change) {
        return new Bucket(session.with(change), type, name);
    }

    public ObjectRef object(String key) {
        return object(ByteString.copyFromUtf8(key));
    }

    public ObjectRef object(ByteString key) {
        return new ObjectRef(session, key(key));
    }

    public CounterRef counter(String key) {
        return dataType(key).asCounter();
    }

    public SetRef<String> set(String key) {
        return dataType(key).asSet(Codec.TEXT);
    }

    public GSetRef<String> gset(String key) {
        return dataType(key).asGSet(Codec.TEXT);
    }

    public HllRef<String> hll(String key) {
        return dataType(key).asHll(Codec.TEXT);
    }

    public MapRef map(String key) {
        return dataType(key).asMap();
    }

    public DataTypeRef dataType(String key) {
        return dataType(ByteString.copyFromUtf8(key));
    }

    /** A data type of any kind: the way to keys and members that are not text. */
    public DataTypeRef dataType(ByteString key) {
        return new DataTypeRef(session, key(key), List.of(), Context.NONE);
    }

    /** Stores an object under a key that the server makes, and returns the key. */
    public ByteString insert(Content content) {
        return Futures.await(() -> insertAsync(content));
    }

    public CompletableFuture<ByteString> insertAsync(Content content) {
        return object(ByteString.EMPTY).putUnderNewKey(content);
    }

    /** Stores a blob in an immutable type, and returns its key: the SHA-256 of its bytes, in hex. */
    public String putBlob(Content content) {
        return Futures.await(() -> putBlobAsync(content));
    }

    public CompletableFuture<String> putBlobAsync(Content content) {
        String key = content.sha256();
        return with(options -> options.idempotent(true))
                .object(key)
                .putAsync(content, Context.NONE)
                .thenApply(stored -> key);
    }

    /** The index {@code NAME_bin}, {@code NAME_int} or {@code $key}. */
    public Index index(String index) {
        return new Index(
                session,
                RpbIndexReq.newBuilder().setType(type).setBucket(name).setIndex(ByteString.copyFromUtf8(index)));
    }

    /** Every key, in order. */
    public Pages<ByteString> keys() {
        return index(EVERY_KEY).keysWith(name);
    }

    /** Every key with its object, in order. */
    public Pages<Map.Entry<ByteString, Siblings>> objects() {
        return index(EVERY_KEY).objects();
    }

    /** Every key, in at least {@code count} disjoint parts to read side by side. */
    public List<Pages<ByteString>> keySlices(int count) {
        return Futures.await(() -> keySlicesAsync(count));
    }

    public CompletableFuture<List<Pages<ByteString>>> keySlicesAsync(int count) {
        var request = RpbCoverageReq.newBuilder()
                .setType(type)
                .setBucket(name)
                .setMinPartitions(count)
                .build();
        return session.read(MessageCode.COVERAGE_REQ, request, RpbCoverageResp.parser(), null)
                .thenApply(plan -> plan.getEntriesList().stream()
                        .map(slice ->
                                index(EVERY_KEY).within(slice.getCoverContext()).keysWith(name))
                        .toList());
    }

    /**
     * Every key, by the listing that a Riak cluster without indexes also serves. Close the stream. Unlike {@link #keys}
     * it cannot go on at another node once it has begun.
     */
    public Stream<ByteString> streamKeys() {
        return KeyStream.open(
                session,
                RpbListKeysReq.newBuilder().setType(type).setBucket(name).build());
    }

    /** A scan, if the bucket's type is transactional. */
    public Scan scan() {
        return new Scan(
                session, TxnScanReq.newBuilder().setType(type).setBucket(name).build());
    }

    public RpbBucketProps properties() {
        return Futures.await(this::propertiesAsync);
    }

    public CompletableFuture<RpbBucketProps> propertiesAsync() {
        var request = RpbGetBucketReq.newBuilder().setType(type).setBucket(name).build();
        return session.read(MessageCode.GET_BUCKET_REQ, request, RpbGetBucketResp.parser(), null)
                .thenApply(RpbGetBucketResp::getProps);
    }

    /** Changes the properties that {@code change} sets, and leaves the rest. */
    public void setProperties(UnaryOperator<RpbBucketProps.Builder> change) {
        Futures.await(() -> setPropertiesAsync(change));
    }

    public CompletableFuture<Void> setPropertiesAsync(UnaryOperator<RpbBucketProps.Builder> change) {
        return configure(
                MessageCode.SET_BUCKET_REQ,
                RpbSetBucketReq.newBuilder()
                        .setType(type)
                        .setBucket(name)
                        .setProps(change.apply(RpbBucketProps.newBuilder()))
                        .build());
    }

    /** Goes back to the properties of the bucket's type. */
    public void resetProperties() {
        Futures.await(this::resetPropertiesAsync);
    }

    public CompletableFuture<Void> resetPropertiesAsync() {
        return configure(
                MessageCode.RESET_BUCKET_REQ,
                RpbResetBucketReq.newBuilder().setType(type).setBucket(name).build());
    }

    @Override
    public String toString() {
        return type.toStringUtf8() + "/" + name.toStringUtf8();
    }

    private CompletableFuture<Void> configure(MessageCode code, MessageLite request) {
        return Futures.discarding(session.send(code, request, Empty.parser(), Request.Effect.IDEMPOTENT, null));
    }

    private Key key(ByteString key) {
        return new Key(type, /* bucket= */ name, /* name= */ key);
    }
}
