package dev.rondel.lab.compare;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.rondel.lab.process.Patience;
import dev.rondel.tools.bench.TransactionalStore;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Keys under one prefix, through etcd's gRPC API, with one multiplexed connection to each node. Reads are linearizable,
 * which is etcd's default. Puts are unconditional, so the last one wins.
 */
final class EtcdStore implements TransactionalStore {
    // The few fields needed of PutRequest, RangeRequest, RangeResponse and KeyValue.
    private static final int REQUEST_KEY = 1;
    private static final int PUT_VALUE = 2;
    private static final int RANGE_END = 2;
    private static final int RANGE_LIMIT = 3;
    private static final int RANGE_KVS = 2;
    private static final int KV_KEY = 1;
    private static final int KV_VALUE = 5;
    // And of TxnRequest, RequestOp and ResponseOp, Compare, TxnResponse and ResponseHeader.
    private static final int TXN_COMPARE = 1;
    private static final int TXN_SUCCESS = 2;
    private static final int OP_RANGE = 1;
    private static final int OP_PUT = 2;
    private static final int COMPARE_RESULT = 1;
    private static final int COMPARE_TARGET = 2;
    private static final int COMPARE_KEY = 3;
    private static final int COMPARE_MOD_REVISION = 6;
    private static final int RESULT_LESS = 2;
    private static final int TARGET_MOD = 2;
    private static final int TXN_HEADER = 1;
    private static final int TXN_SUCCEEDED = 2;
    private static final int TXN_RESPONSES = 3;
    private static final int HEADER_REVISION = 3;

    private static final MethodDescriptor<UnknownFieldSet, UnknownFieldSet> PUT = method("Put");
    private static final MethodDescriptor<UnknownFieldSet, UnknownFieldSet> RANGE = method("Range");
    private static final MethodDescriptor<UnknownFieldSet, UnknownFieldSet> TXN = method("Txn");

    private final List<? extends Channel> nodes;
    private final CallOptions options;
    private final ByteString prefix;
    private final AtomicInteger calls = new AtomicInteger();

    EtcdStore(List<? extends Channel> nodes, Executor callbacks, String prefix) {
        this.nodes = nodes;
        this.options = CallOptions.DEFAULT.withExecutor(callbacks);
        this.prefix = ByteString.copyFromUtf8(prefix);
    }

    @Override
    public CompletableFuture<Siblings> get(ByteString key) {
        return call(RANGE, request(key))
                .thenApply(reply -> new Siblings(values(reply).toList(), ByteString.EMPTY));
    }

    @Override
    public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
        return call(PUT, request(key).mergeLengthDelimitedField(PUT_VALUE, value));
    }

    @Override
    public boolean keepsSiblings() {
        return false;
    }

    /** Up to {@code count} keys from {@code start} on, with their values. Keys must be text. */
    CompletableFuture<List<Map.Entry<ByteString, ByteString>>> range(ByteString start, int count) {
        var range = request(start)
                .mergeLengthDelimitedField(RANGE_END, prefix.concat(ByteString.fromHex("ff")))
                .addField(RANGE_LIMIT, number(count));
        return call(RANGE, range)
                .thenApply(reply -> children(reply, RANGE_KVS)
                        .map(pair -> Map.entry(bytes(pair, KV_KEY).substring(prefix.size()), bytes(pair, KV_VALUE)))
                        .toList());
    }

    /** One Txn that only reads. */
    @Override
    public CompletableFuture<Snapshot> read(List<ByteString> keys) {
        var txn = UnknownFieldSet.newBuilder();
        for (ByteString key : keys) txn.mergeLengthDelimitedField(TXN_SUCCESS, op(OP_RANGE, request(key)));
        return call(TXN, txn)
                .thenApply(reply -> new Snapshot(
                        children(reply, TXN_RESPONSES)
                                .map(op -> children(op, OP_RANGE)
                                        .flatMap(EtcdStore::values)
                                        .findAny()
                                        .orElse(ByteString.EMPTY))
                                .toList(),
                        children(reply, TXN_HEADER)
                                .findAny()
                                .orElseThrow()
                                .getField(HEADER_REVISION)
                                .getVarintList()
                                .get(0)));
    }

    /** One Txn that puts if no key was modified after the revision read. */
    @Override
    public CompletableFuture<Boolean> replace(List<ByteString> keys, List<ByteString> values, long time) {
        var txn = UnknownFieldSet.newBuilder();
        for (int i = 0; i < keys.size(); i++) {
            var unchanged = UnknownFieldSet.newBuilder()
                    .addField(COMPARE_RESULT, number(RESULT_LESS))
                    .addField(COMPARE_TARGET, number(TARGET_MOD))
                    .mergeLengthDelimitedField(COMPARE_KEY, prefix.concat(keys.get(i)))
                    .addField(COMPARE_MOD_REVISION, number(time + 1));
            txn.mergeLengthDelimitedField(TXN_COMPARE, unchanged.build().toByteString());
            txn.mergeLengthDelimitedField(
                    TXN_SUCCESS, op(OP_PUT, request(keys.get(i)).mergeLengthDelimitedField(PUT_VALUE, values.get(i))));
        }
        return call(TXN, txn)
                .thenApply(
                        reply -> reply.getField(TXN_SUCCEEDED).getVarintList().contains(1L));
    }

    private static ByteString op(int kind, UnknownFieldSet.Builder request) {
        return UnknownFieldSet.newBuilder()
                .mergeLengthDelimitedField(kind, request.build().toByteString())
                .build()
                .toByteString();
    }

    private static UnknownFieldSet.Field number(long value) {
        return UnknownFieldSet.Field.newBuilder().addVarint(value).build();
    }

    private static Stream<ByteString> values(UnknownFieldSet range) {
        return children(range, RANGE_KVS).map(pair -> bytes(pair, KV_VALUE));
    }

    private static ByteString bytes(UnknownFieldSet message, int field) {
        return ByteString.copyFrom(message.getField(field).getLengthDelimitedList());
    }

    private static Stream<UnknownFieldSet> children(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList().stream().map(child -> parse(child.newInput()));
    }

    private UnknownFieldSet.Builder request(ByteString key) {
        return UnknownFieldSet.newBuilder().mergeLengthDelimitedField(REQUEST_KEY, prefix.concat(key));
    }

    private CompletableFuture<UnknownFieldSet> call(
            MethodDescriptor<UnknownFieldSet, UnknownFieldSet> method, UnknownFieldSet.Builder request) {
        var result = new CompletableFuture<UnknownFieldSet>();
        var call = nodes.get(Math.floorMod(calls.getAndIncrement(), nodes.size()))
                .newCall(method, options.withDeadlineAfter(Patience.LIMIT));
        call.start(
                new ClientCall.Listener<>() {
                    private UnknownFieldSet reply = UnknownFieldSet.getDefaultInstance();

                    @Override
                    public void onMessage(UnknownFieldSet message) {
                        reply = message;
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        if (status.isOk()) result.complete(reply);
                        else result.completeExceptionally(status.asException());
                    }
                },
                new Metadata());
        call.request(1);
        call.sendMessage(request.build());
        call.halfClose();
        return result;
    }

    private static MethodDescriptor<UnknownFieldSet, UnknownFieldSet> method(String name) {
        var fields = new MethodDescriptor.Marshaller<UnknownFieldSet>() {
            @Override
            public InputStream stream(UnknownFieldSet message) {
                return new ByteArrayInputStream(message.toByteArray());
            }

            @Override
            public UnknownFieldSet parse(InputStream in) {
                return EtcdStore.parse(in);
            }
        };
        return MethodDescriptor.newBuilder(fields, fields)
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName("etcdserverpb.KV/" + name)
                .build();
    }

    private static UnknownFieldSet parse(InputStream in) {
        try {
            return UnknownFieldSet.parseFrom(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
