package dev.rondel.lab.process;

import com.google.protobuf.ByteString;
import dev.rondel.pb.Connection;
import dev.rondel.pb.CounterOp;
import dev.rondel.pb.DtFetchReq;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.SetOp;
import java.io.IOException;
import java.util.List;
import java.util.UUID;

/** One new bucket name, in each of {@code dev}'s bucket types. Every call uses a connection of its own. */
final class TestBucket {
    private final String name = UUID.randomUUID().toString();

    static ByteString bytes(String text) {
        return ByteString.copyFromUtf8(text);
    }

    String name() {
        return name;
    }

    RpbPutReq.Builder putRequest(String key, ByteString value) {
        return RpbPutReq.newBuilder()
                .setType(bytes("plain"))
                .setBucket(bytes(name))
                .setKey(bytes(key))
                .setContent(RpbContent.newBuilder().setValue(value));
    }

    RpbGetReq.Builder getRequest(String key) {
        return RpbGetReq.newBuilder()
                .setType(bytes("plain"))
                .setBucket(bytes(name))
                .setKey(bytes(key));
    }

    DtUpdateReq.Builder updateRequest(String type, DtOp.Builder op) {
        return DtUpdateReq.newBuilder()
                .setType(bytes(type))
                .setBucket(bytes(name))
                .setKey(bytes("key"))
                .setOp(op);
    }

    DtFetchReq.Builder fetchRequest(String type) {
        return DtFetchReq.newBuilder()
                .setType(bytes(type))
                .setBucket(bytes(name))
                .setKey(bytes("key"));
    }

    static RpbGetResp get(NodeProcess node, RpbGetReq.Builder request) throws IOException {
        try (Connection connection = node.connect()) {
            return connection.get(request.build());
        }
    }

    static void put(NodeProcess node, RpbPutReq.Builder request) throws IOException {
        try (Connection connection = node.connect()) {
            connection.put(request.build());
        }
    }

    static DtFetchResp fetch(NodeProcess node, DtFetchReq.Builder request) throws IOException {
        try (Connection connection = node.connect()) {
            return connection.fetch(request.build());
        }
    }

    static void update(NodeProcess node, DtUpdateReq.Builder request) throws IOException {
        try (Connection connection = node.connect()) {
            connection.update(request.build());
        }
    }

    static List<String> values(NodeProcess node, RpbGetReq.Builder request) throws IOException {
        return get(node, request).getContentList().stream()
                .map(content -> content.getValue().toStringUtf8())
                .toList();
    }

    void put(NodeProcess node, String key, String value) throws IOException {
        put(node, putRequest(key, bytes(value)));
    }

    List<String> values(NodeProcess node, String key) throws IOException {
        return values(node, getRequest(key));
    }

    void increment(NodeProcess node, long amount) throws IOException {
        update(
                node,
                updateRequest(
                        "counters",
                        DtOp.newBuilder().setCounterOp(CounterOp.newBuilder().setIncrement(amount))));
    }

    void add(NodeProcess node, String member) throws IOException {
        update(
                node,
                updateRequest(
                        "sets", DtOp.newBuilder().setSetOp(SetOp.newBuilder().addAdds(bytes(member)))));
    }

    DtUpdateReq.Builder removeRequest(String member, ByteString context) {
        return updateRequest(
                        "sets", DtOp.newBuilder().setSetOp(SetOp.newBuilder().addRemoves(bytes(member))))
                .setContext(context);
    }
}
