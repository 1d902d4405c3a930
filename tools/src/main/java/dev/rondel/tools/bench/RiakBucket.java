package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtFetchReq;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtUpdateResp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.RpbPutResp;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** A new, empty bucket in a cluster that speaks Riak's protocol. Requests use the bucket type's own quorums. */
public final class RiakBucket implements ObjectStore {
    private static final ByteString BINARY = ByteString.copyFromUtf8("application/octet-stream");

    private final RiakPool pool;
    private final ByteString type;
    private final ByteString name =
            ByteString.copyFromUtf8("bench-" + UUID.randomUUID().toString().substring(0, 8));

    public RiakBucket(RiakPool pool, String type) {
        this.pool = pool;
        this.type = ByteString.copyFromUtf8(type);
    }

    public String name() {
        return name.toStringUtf8();
    }

    @Override
    public CompletableFuture<Siblings> get(ByteString key) {
        var request = RpbGetReq.newBuilder().setType(type).setBucket(name).setKey(key);
        return pool.call(MessageCode.GET_REQ, request.build(), MessageCode.GET_RESP, RpbGetResp.parser())
                .thenApply(reply -> new Siblings(
                        reply.getContentList().stream()
                                .map(RpbContent::getValue)
                                .toList(),
                        reply.getVclock()));
    }

    @Override
    public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
        var content = RpbContent.newBuilder().setValue(value).setContentType(BINARY);
        var request =
                RpbPutReq.newBuilder().setType(type).setBucket(name).setKey(key).setContent(content);
        if (!version.isEmpty()) request.setVclock(version);
        return pool.call(MessageCode.PUT_REQ, request.build(), MessageCode.PUT_RESP, RpbPutResp.parser());
    }

    CompletableFuture<DtValue> fetch(ByteString key) {
        var request = DtFetchReq.newBuilder()
                .setType(type)
                .setBucket(name)
                .setKey(key)
                .setIncludeContext(false);
        return pool.call(MessageCode.DT_FETCH_REQ, request.build(), MessageCode.DT_FETCH_RESP, DtFetchResp.parser())
                .thenApply(DtFetchResp::getValue);
    }

    CompletableFuture<?> update(ByteString key, DtOp op) {
        var request = DtUpdateReq.newBuilder()
                .setType(type)
                .setBucket(name)
                .setKey(key)
                .setOp(op);
        return pool.call(MessageCode.DT_UPDATE_REQ, request.build(), MessageCode.DT_UPDATE_RESP, DtUpdateResp.parser());
    }
}
