package dev.rondel.lab.compare;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.rondel.tools.bench.ObjectStore;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Keys under one prefix, through etcd's gRPC API, with one multiplexed connection to each node. Reads are linearizable,
 * which is etcd's default. Puts are unconditional, so this serves the insert and read workloads only.
 */
final class EtcdStore implements ObjectStore {
    // The few fields needed of PutRequest, RangeRequest, RangeResponse and KeyValue.
    private static final int REQUEST_KEY = 1;
    private static final int PUT_VALUE = 2;
    private static final int RANGE_KVS = 2;
    private static final int KV_VALUE = 5;

    private static final MethodDescriptor<UnknownFieldSet, UnknownFieldSet> PUT = method("Put");
    private static final MethodDescriptor<UnknownFieldSet, UnknownFieldSet> RANGE = method("Range");

    private final List<? extends Channel> nodes;
    private final CallOptions options;
    private final ByteString prefix;
    private int next;

    EtcdStore(List<? extends Channel> nodes, Executor loop, String prefix) {
        this.nodes = nodes;
        this.options = CallOptions.DEFAULT.withExecutor(loop);
        this.prefix = ByteString.copyFromUtf8(prefix);
    }

    @Override
    public CompletableFuture<Siblings> get(ByteString key) {
        return call(RANGE, request(key))
                .thenApply(reply -> new Siblings(
                        reply.getField(RANGE_KVS).getLengthDelimitedList().stream()
                                .flatMap(pair ->
                                        parse(pair.newInput()).getField(KV_VALUE).getLengthDelimitedList().stream())
                                .toList(),
                        ByteString.EMPTY));
    }

    @Override
    public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
        return call(PUT, request(key).mergeLengthDelimitedField(PUT_VALUE, value));
    }

    private UnknownFieldSet.Builder request(ByteString key) {
        return UnknownFieldSet.newBuilder().mergeLengthDelimitedField(REQUEST_KEY, prefix.concat(key));
    }

    private CompletableFuture<UnknownFieldSet> call(
            MethodDescriptor<UnknownFieldSet, UnknownFieldSet> method, UnknownFieldSet.Builder request) {
        next = (next + 1) % nodes.size();
        var result = new CompletableFuture<UnknownFieldSet>();
        var call = nodes.get(next).newCall(method, options);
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
