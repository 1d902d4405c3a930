package dev.rondel.server.http;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.Conditions;
import dev.rondel.server.service.ObjectService;
import dev.rondel.server.service.Options;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.Siblings;
import dev.rondel.server.service.Siblings.Version;
import dev.rondel.server.service.Tokens;
import dev.rondel.server.service.shell.Work;
import dev.rondel.txn.Moment;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code keys/KEY}: an object and its siblings. */
final class ObjectResource {
    /** Netty throws on a longer date. */
    private static final int MAX_DATE_CHARS = 64;

    private static final String VCLOCK = "X-Riak-Vclock";
    private static final String IF_VCLOCK = "X-Riak-If-Not-Modified";
    /** A read of the past never changes. */
    private static final String FOR_EVER = "max-age=31536000, immutable";

    private static final Pattern ACCEPTS_MULTIPART =
            Pattern.compile("multipart/mixed(?!\\s*+;\\s*+q=0(?:\\.0*+)?+(?![.\\d]))", Pattern.CASE_INSENSITIVE);

    private final Service service;

    ObjectResource(Service service) {
        this.service = service;
    }

    Work get(Incoming request, UrlStyle style, Key key) {
        Options options = request.options();
        Bytes vtag = request.bytes("vtag");
        Conditions conditions = conditions(request, null);
        return Work.reading(
                key,
                () -> service.objects().get(key, options).thenApply(found -> {
                    Response response = answer(request, style, key, found, vtag, conditions);
                    return found.isVersioned()
                            ? response.header("Cache-Control", options.at instanceof Moment.At ? FOR_EVER : "no-cache")
                            : response;
                }));
    }

    private Response answer(
            Incoming request, UrlStyle style, Key key, Siblings found, @Nullable Bytes vtag, Conditions conditions) {
        if (!found.isLive()) return notFound(request, found);
        Siblings chosen = vtag == null ? found : found.only(vtag);
        if (chosen.versions().isEmpty()) return request.notFound();
        conditions.checkUnchanged(chosen);
        if (isCached(request, conditions, chosen))
            return describe(request.respond(HttpResponseStatus.NOT_MODIFIED), chosen);
        return show(request, style, key, chosen, statusOf(chosen));
    }

    /** @param created whether the server made the key */
    Work put(Incoming request, UrlStyle style, Key key, boolean created) {
        Options options = request.options();
        ObjectService.Put put = new ObjectService.Put(
                ObjectHeaders.read(request),
                vclock(request, VCLOCK),
                conditions(request, vclock(request, IF_VCLOCK)),
                request.isOn("asis"),
                request.isOn("returnbody"));
        return Work.writing(
                key,
                () -> service.objects().put(key, put, options).thenApply(result -> {
                    Response bare =
                            request.respond(created ? HttpResponseStatus.CREATED : HttpResponseStatus.NO_CONTENT);
                    Response response = result.map(stored -> put.returnBody()
                                    ? show(
                                            request,
                                            style,
                                            key,
                                            stored,
                                            created ? HttpResponseStatus.CREATED : statusOf(stored))
                                    : describe(bare, stored))
                            .orElse(bare);
                    return created ? response.header("Location", style.location(key)) : response;
                }));
    }

    Work delete(Incoming request, Key key) {
        Options options = request.options();
        Bytes vclock = vclock(request, VCLOCK);
        Conditions conditions = conditions(request, vclock(request, IF_VCLOCK));
        return Work.deleting(
                key,
                () -> service.objects()
                        .delete(key, vclock, conditions, options)
                        .thenApply(deleted ->
                                deleted ? request.respond(HttpResponseStatus.NO_CONTENT) : request.notFound()));
    }

    private static @Nullable Bytes vclock(Incoming request, String header) {
        String text = request.header(header);
        return text == null ? null : Octets.fromBase64(text, header);
    }

    private static Conditions conditions(Incoming request, @Nullable Bytes ifVclock) {
        return new Conditions(
                tags(request, "If-Match"),
                tags(request, "If-None-Match"),
                micros(request, "If-Unmodified-Since"),
                ifVclock);
    }

    private static List<Bytes> tags(Incoming request, String header) {
        if (request.header(header) == null) return List.of();
        return request.headers().getAll(header).stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(tag -> Octets.bytes(tag.strip().replaceFirst("^W/", "").replace("\"", "")))
                .toList();
    }

    /** A version's time, or the start of a date's second. As HTTP demands, an unreadable date is ignored. */
    private static @Nullable Long micros(Incoming request, String header) {
        String text = request.header(header);
        if (text != null && text.matches("\"?\\d+\"?")) return Incoming.time(header, text.replace("\"", ""));
        var date = text == null || text.length() > MAX_DATE_CHARS ? null : DateFormatter.parseHttpDate(text);
        return date == null ? null : TimeUnit.SECONDS.toMicros(date.toInstant().getEpochSecond());
    }

    private static boolean isCached(Incoming request, Conditions conditions, Siblings current) {
        if (!conditions.ifNoneMatch().isEmpty()) return conditions.isAlreadyHeld(current);
        Long since = micros(request, "If-Modified-Since");
        return since != null && current.modifiedSeconds() != 0 && !current.isModifiedSince(since);
    }

    private static Response notFound(Incoming request, Siblings found) {
        Response response = request.notFound();
        if (found.vclock().isEmpty()) return response;
        return response.header("X-Riak-Deleted", "true").header(VCLOCK, Octets.base64(found.vclock()));
    }

    private static HttpResponseStatus statusOf(Siblings siblings) {
        return siblings.versions().size() > 1 ? HttpResponseStatus.MULTIPLE_CHOICES : HttpResponseStatus.OK;
    }

    private static Response describe(Response response, Siblings siblings) {
        response.header(VCLOCK, Octets.base64(siblings.vclock()))
                .header("ETag", '"' + Octets.of(siblings.etag()) + '"');
        return siblings.modifiedSeconds() == 0
                ? response
                : response.header("Last-Modified", ObjectHeaders.date(siblings.modifiedSeconds()));
    }

    private Response show(Incoming request, UrlStyle style, Key key, Siblings siblings, HttpResponseStatus status) {
        Response response = describe(request.respond(status), siblings);
        if (siblings.versions().size() == 1) {
            Content content = siblings.versions().getFirst().content();
            ObjectHeaders.write(content, key, style, response::header);
            return response.append(content.value());
        }
        response.header("Vary", "Accept");
        if (request.headers().getAll("Accept").stream().anyMatch(ACCEPTS_MULTIPART.asPredicate())) {
            return multipart(response, style, key, siblings);
        }
        return response.text(siblings.versions().stream()
                .map(version -> Octets.of(version.vtag()) + "\n")
                .collect(Collectors.joining("", "Siblings:\n", "")));
    }

    private Response multipart(Response response, UrlStyle style, Key key, Siblings siblings) {
        String boundary = Octets.of(Tokens.random(service.loop().random()));
        for (Version version : siblings.versions()) {
            StringBuilder head = new StringBuilder("\r\n--" + boundary + "\r\n");
            BiConsumer<String, String> header = (name, value) ->
                    head.append(name).append(": ").append(value).append("\r\n");
            ObjectHeaders.write(version.content(), key, style, header);
            header.accept("Etag", Octets.of(version.vtag()));
            header.accept(
                    "Last-Modified",
                    ObjectHeaders.date(
                            TimeUnit.MICROSECONDS.toSeconds(version.content().modifiedMicros())));
            response.append(Octets.bytes(head + "\r\n"))
                    .append(version.content().value());
        }
        return response.header("Content-Type", "multipart/mixed; boundary=" + boundary)
                .append(Octets.bytes("\r\n--" + boundary + "--\r\n"));
    }
}
