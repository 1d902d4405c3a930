package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import dev.rondel.pb.CounterOp;
import dev.rondel.pb.DtFetchReq;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtUpdateResp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapEntry;
import dev.rondel.pb.MapField;
import dev.rondel.pb.MapOp;
import dev.rondel.pb.MapUpdate;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.RpbPutResp;
import dev.rondel.pb.SetOp;
import dev.rondel.pb.TxnKey;
import dev.rondel.pb.TxnOp;
import dev.rondel.pb.TxnOutcomeResp;
import dev.rondel.pb.TxnReadReq;
import dev.rondel.pb.TxnReadResp;
import dev.rondel.pb.TxnWriteReq;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** A new, empty bucket in a cluster that speaks Riak's protocol. Requests use the bucket type's own quorums. */
public final class RiakBucket implements TransactionalStore, DataTypeStore {
    private static final CounterOp ADD_ONE =
            CounterOp.newBuilder().setIncrement(1).build();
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

    @Override
    public CompletableFuture<Snapshot> read(List<ByteString> keys) {
        var request = TxnReadReq.newBuilder();
        for (ByteString key : keys) request.addKeys(named(key));
        return pool.call(MessageCode.TXN_READ_REQ, request.build(), MessageCode.TXN_READ_RESP, TxnReadResp.parser())
                .thenApply(reply -> new Snapshot(
                        reply.getRowsList().stream()
                                .map(row -> row.getContent().getValue())
                                .toList(),
                        reply.getAt()));
    }

    @Override
    public CompletableFuture<Boolean> replace(List<ByteString> keys, List<ByteString> values, long time) {
        var request = TxnWriteReq.newBuilder().setCondition(time);
        for (int i = 0; i < keys.size(); i++) {
            request.addOps(TxnOp.newBuilder()
                    .setAction(TxnOp.Action.UPDATE)
                    .setKey(named(keys.get(i)))
                    .setContent(RpbContent.newBuilder().setValue(values.get(i))));
        }
        return pool.call(
                        MessageCode.TXN_WRITE_REQ, request.build(), MessageCode.TXN_WRITE_RESP, TxnOutcomeResp.parser())
                .thenCompose(reply -> reply.getOutcome() == TxnOutcomeResp.Outcome.UNKNOWN
                        ? CompletableFuture.failedFuture(new IOException("the outcome is unknown"))
                        : CompletableFuture.completedFuture(reply.getOutcome() == TxnOutcomeResp.Outcome.COMMITTED));
    }

    @Override
    public CompletableFuture<?> increment(ByteString counter) {
        return update(counter, DtOp.newBuilder().setCounterOp(ADD_ONE));
    }

    @Override
    public CompletableFuture<Long> count(ByteString counter) {
        return fetch(counter).thenApply(DtValue::getCounterValue);
    }

    @Override
    public CompletableFuture<?> add(ByteString set, ByteString member) {
        return update(set, DtOp.newBuilder().setSetOp(SetOp.newBuilder().addAdds(member)));
    }

    @Override
    public CompletableFuture<List<ByteString>> members(ByteString set) {
        return fetch(set).thenApply(DtValue::getSetValueList);
    }

    @Override
    public CompletableFuture<?> incrementField(ByteString map, ByteString field) {
        var counter = MapField.newBuilder().setName(field).setType(MapField.MapFieldType.COUNTER);
        var change = MapUpdate.newBuilder().setField(counter).setCounterOp(ADD_ONE);
        return update(map, DtOp.newBuilder().setMapOp(MapOp.newBuilder().addUpdates(change)));
    }

    @Override
    public CompletableFuture<Map<ByteString, Long>> fieldCounts(ByteString map) {
        return fetch(map)
                .thenApply(value -> value.getMapValueList().stream()
                        .collect(Collectors.toMap(entry -> entry.getField().getName(), MapEntry::getCounterValue)));
    }

    private TxnKey.Builder named(ByteString key) {
        return TxnKey.newBuilder().setType(type).setBucket(name).setKey(key);
    }

    private CompletableFuture<DtValue> fetch(ByteString key) {
        var request = DtFetchReq.newBuilder()
                .setType(type)
                .setBucket(name)
                .setKey(key)
                .setIncludeContext(false);
        return pool.call(MessageCode.DT_FETCH_REQ, request.build(), MessageCode.DT_FETCH_RESP, DtFetchResp.parser())
                .thenApply(DtFetchResp::getValue);
    }

    private CompletableFuture<?> update(ByteString key, DtOp.Builder op) {
        var request = DtUpdateReq.newBuilder()
                .setType(type)
                .setBucket(name)
                .setKey(key)
                .setOp(op);
        return pool.call(MessageCode.DT_UPDATE_REQ, request.build(), MessageCode.DT_UPDATE_RESP, DtUpdateResp.parser());
    }
}
