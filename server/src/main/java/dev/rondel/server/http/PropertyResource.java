package dev.rondel.server.http;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.PropertyService;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Work;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code props}, of a bucket or of a type. */
final class PropertyResource {
    private final PropertyService properties;

    PropertyResource(Service service) {
        this.properties = service.properties();
    }

    Work getBucket(Incoming request, BucketId bucket) {
        return Work.local(Need.on(Permission.GET_BUCKET, bucket), () -> {
            Map<String, Object> props = properties.ofBucket(bucket);
            props.put("name", Json.text(bucket.name()));
            return show(request, props);
        });
    }

    Work getType(Incoming request, Bytes type) {
        return Work.local(Need.onType(Permission.GET_BUCKET_TYPE, type), () -> show(request, properties.ofType(type)));
    }

    Work setBucket(Incoming request, BucketId bucket) {
        Map<String, @Nullable Object> props = read(request);
        return change(Need.on(Permission.SET_BUCKET, bucket), request, () -> properties.setBucket(bucket, props));
    }

    Work setType(Incoming request, Bytes type) {
        Map<String, @Nullable Object> props = read(request);
        return change(Need.onType(Permission.SET_BUCKET_TYPE, type), request, () -> properties.setType(type, props));
    }

    Work resetBucket(Incoming request, BucketId bucket) {
        return change(Need.on(Permission.SET_BUCKET, bucket), request, () -> properties.resetBucket(bucket));
    }

    private static Answer show(Incoming request, Map<String, Object> props) {
        return request.respond(HttpResponseStatus.OK).json(Json.write(Map.of("props", props)));
    }

    private static Work change(Need need, Incoming request, Supplier<CompletableFuture<?>> change) {
        return Work.changingMetadata(
                need, () -> change.get().thenApply(_ -> request.respond(HttpResponseStatus.NO_CONTENT)));
    }

    private static Map<String, @Nullable Object> read(Incoming request) {
        if (request.body().length() > Admission.SMALL_BYTES) {
            throw RequestException.invalid("Properties may take at most %d bytes".formatted(Admission.SMALL_BYTES));
        }
        if (!(Json.readPlain(request.body()) instanceof Map<?, ?> document
                && document.get("props") instanceof Map<?, ?> sent)) {
            throw RequestException.invalid("The body must be a JSON object of the form {\"props\":{...}}");
        }
        Map<String, @Nullable Object> props = new TreeMap<>();
        sent.forEach((name, value) -> props.put(name.toString(), value));
        return props;
    }
}
