package dev.rondel.lab.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import dev.rondel.tools.bench.DataTypeStore;
import dev.rondel.tools.bench.TransactionalStore;
import dev.rondel.tools.bench.WrongAnswerException;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.node.ObjectNode;

/** A bucket through the HTTP interface. */
record HttpStore(HttpPool pool, String type, String bucket) implements TransactionalStore, DataTypeStore {
    private static final String VCLOCK = "X-Riak-Vclock";
    private static final String COUNTER = "_counter";
    private static final ObjectMapper JSON = new ObjectMapper();

    @Override
    public CompletableFuture<Siblings> get(ByteString key) {
        FullHttpRequest request = request(HttpMethod.GET, path("keys", key), ByteString.EMPTY);
        request.headers().set("Accept", "multipart/mixed, */*");
        return call(request, 200, 300, 404).thenApply(HttpStore::siblings);
    }

    @Override
    public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
        FullHttpRequest request = request(HttpMethod.PUT, path("keys", key), value);
        request.headers().set("Content-Type", "application/octet-stream");
        if (!version.isEmpty()) request.headers().set(VCLOCK, version.toStringUtf8());
        return call(request, 204);
    }

    @Override
    public CompletableFuture<?> increment(ByteString counter) {
        return update(counter, Map.of("increment", 1));
    }

    @Override
    public CompletableFuture<Long> count(ByteString counter) {
        return fetch(counter).thenApply(value -> value.asLong(0));
    }

    @Override
    public CompletableFuture<?> add(ByteString set, ByteString member) {
        return update(set, Map.of("add", member.toStringUtf8()));
    }

    @Override
    public CompletableFuture<List<ByteString>> members(ByteString set) {
        return fetch(set)
                .thenApply(value -> value.valueStream().map(HttpStore::bytes).toList());
    }

    @Override
    public CompletableFuture<?> incrementField(ByteString map, ByteString field) {
        return update(map, Map.of("update", Map.of(field.toStringUtf8() + COUNTER, 1)));
    }

    @Override
    public CompletableFuture<Map<ByteString, Long>> fieldCounts(ByteString map) {
        return fetch(map)
                .thenApply(value -> value.propertyStream()
                        .collect(Collectors.toMap(
                                field -> ByteString.copyFromUtf8(field.getKey().replace(COUNTER, "")),
                                field -> field.getValue().asLong())));
    }

    @Override
    public CompletableFuture<Snapshot> read(List<ByteString> keys) {
        return post("/txn/read", Map.of("keys", keys.stream().map(this::named).toList()), 200)
                .thenApply(HttpStore::json)
                .thenApply(reply -> new Snapshot(
                        reply.get("rows")
                                .valueStream()
                                .map(row -> bytes(row.get("value")))
                                .toList(),
                        reply.get("at").asLong()));
    }

    @Override
    public CompletableFuture<Boolean> replace(List<ByteString> keys, List<ByteString> values, long time) {
        List<ObjectNode> ops = IntStream.range(0, keys.size())
                .mapToObj(i -> named(keys.get(i))
                        .put("op", "update")
                        .put("value", values.get(i).toStringUtf8()))
                .toList();
        return post("/txn/write", Map.of("condition", time, "ops", ops), 200, 412)
                .thenApply(reply -> reply.status() == 200);
    }

    private ObjectNode named(ByteString key) {
        return JSON.createObjectNode().put("type", type).put("bucket", bucket).put("key", key.toStringUtf8());
    }

    private CompletableFuture<?> update(ByteString key, Object operation) {
        return post(path("datatypes", key), operation, 204);
    }

    private CompletableFuture<JsonNode> fetch(ByteString key) {
        return call(request(HttpMethod.GET, path("datatypes", key), ByteString.EMPTY), 200, 404)
                .thenApply(reply -> json(reply).path("value"));
    }

    private CompletableFuture<HttpPool.Response> post(String path, Object body, int... expected) {
        FullHttpRequest request = request(HttpMethod.POST, path, ByteString.copyFrom(JSON.writeValueAsBytes(body)));
        request.headers().set("Content-Type", "application/json");
        return call(request, expected);
    }

    private String path(String kind, ByteString key) {
        return "/types/" + type + "/buckets/" + bucket + "/" + kind + "/" + key.toStringUtf8();
    }

    private static FullHttpRequest request(HttpMethod method, String path, ByteString body) {
        FullHttpRequest request = new DefaultFullHttpRequest(
                HttpVersion.HTTP_1_1, method, path, Unpooled.wrappedBuffer(body.asReadOnlyByteBuffer()));
        if (!body.isEmpty()) request.headers().setInt("Content-Length", body.size());
        return request;
    }

    private CompletableFuture<HttpPool.Response> call(FullHttpRequest request, int... expected) {
        return pool.call(request).thenApply(reply -> {
            for (int status : expected) if (reply.status() == status) return reply;
            throw new WrongAnswerException(
                    reply.status() + ": " + reply.body().toStringUtf8().strip());
        });
    }

    private static JsonNode json(HttpPool.Response reply) {
        return JSON.readTree(reply.body().toByteArray());
    }

    private static ByteString bytes(JsonNode text) {
        return ByteString.copyFromUtf8(text.asString(""));
    }

    private static Siblings siblings(HttpPool.Response reply) {
        List<ByteString> values = switch (reply.status()) {
            case 200 -> List.of(reply.body());
            case 300 -> parts(reply.body().toString(ISO_8859_1), reply.headers().get("Content-Type"));
            default -> List.of();
        };
        return new Siblings(values, ByteString.copyFromUtf8(reply.headers().get(VCLOCK, "")));
    }

    private static List<ByteString> parts(String multipart, String contentType) {
        String delimiter = "\r\n--" + contentType.substring(contentType.indexOf('=') + 1);
        return Stream.of(multipart.split(Pattern.quote(delimiter), -1))
                .filter(part -> part.startsWith("\r\n"))
                .map(part -> ByteString.copyFrom(part.substring(part.indexOf("\r\n\r\n") + 4), ISO_8859_1))
                .toList();
    }
}
