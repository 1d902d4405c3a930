package dev.rondel.server.http;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.monitor.Monitor;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.server.service.Limits;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.shell.Lanes;
import dev.rondel.server.service.shell.Work;
import dev.rondel.vnode.Key;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** {@code /health}, {@code /ready}, {@code /metrics} and {@code /console}. None is shed, as a busy node needs them most. */
final class MonitorResource {
    static final String PAGE = "index.html";

    private static final Set<String> FILES =
            Set.of(PAGE, "console.css", "icon.svg", "console.js", "dom.js", "key.js", "plot.js", "ring.js");

    /** Only the node's own files run, they talk only to the node, and no string can be made into markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            + "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            + "require-trusted-types-for 'script'; trusted-types 'none'";

    private final Monitor monitor;
    private final Map<String, Bytes> loaded = new HashMap<>();

    MonitorResource(Monitor monitor) {
        this.monitor = monitor;
    }

    static boolean isFile(String name) {
        return FILES.contains(name);
    }

    Work health(Incoming request) {
        return Work.answering(
                Need.NOTHING, fresh(request, HttpResponseStatus.OK).text("alive\n"));
    }

    Work ready(Incoming request) {
        return Work.local(Need.NOTHING, () -> {
            String obstacle = monitor.obstacle();
            return obstacle == null
                    ? fresh(request, HttpResponseStatus.OK).text("ready\n")
                    : fresh(request, HttpResponseStatus.SERVICE_UNAVAILABLE).text("not ready: " + obstacle + "\n");
        });
    }

    Work metrics(Incoming request) {
        return new Work(
                Need.of(Permission.STATUS),
                Work.Effect.NONE,
                Lanes.ALL,
                () -> monitor.metrics()
                        .thenApply(text -> fresh(request, HttpResponseStatus.OK)
                                .header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
                                .append(Bytes.utf8(text))));
    }

    Work file(Incoming request, String name) {
        return Work.local(
                Need.of(Permission.CONSOLE),
                () -> fresh(request, HttpResponseStatus.OK)
                        .header("Content-Type", typeOf(name) + "; charset=utf-8")
                        .header("Content-Security-Policy", POLICY)
                        .append(loaded.computeIfAbsent(name, MonitorResource::load)));
    }

    Work overview(Incoming request) {
        return Work.local(
                Need.of(Permission.CONSOLE),
                () -> fresh(request, HttpResponseStatus.OK).json(Json.write(monitor.overview())));
    }

    Work inspect(Incoming request) {
        Key key = new Key(new BucketId(name(request, "type"), name(request, "bucket")), name(request, "key"));
        return Work.reading(
                        key,
                        () -> monitor.inspect(key)
                                .thenApply(report ->
                                        fresh(request, HttpResponseStatus.OK).json(Json.write(report))))
                .needing(Need.of(Permission.CONSOLE).and(Need.on(Permission.GET, key.bucket())));
    }

    private static Bytes name(Incoming request, String parameter) {
        Bytes name = request.bytes(parameter);
        if (name == null || name.isEmpty() || name.length() > Limits.MAX_NAME_BYTES) {
            throw RequestException.invalid(
                    "the %s query parameter must be 1 to %d bytes long".formatted(parameter, Limits.MAX_NAME_BYTES));
        }
        return name;
    }

    private static Response fresh(Incoming request, HttpResponseStatus status) {
        return request.respond(status).header("Cache-Control", "no-store");
    }

    private static String typeOf(String file) {
        return switch (file.substring(file.lastIndexOf('.'))) {
            case ".html" -> "text/html";
            case ".css" -> "text/css";
            case ".svg" -> "image/svg+xml";
            default -> "text/javascript";
        };
    }

    private static Bytes load(String name) {
        try (InputStream file = MonitorResource.class.getResourceAsStream("/dev/rondel/server/console/" + name)) {
            return Bytes.wrap(requireNonNull(file, name).readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
