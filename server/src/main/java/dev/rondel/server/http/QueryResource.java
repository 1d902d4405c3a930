package dev.rondel.server.http;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.server.service.Feed;
import dev.rondel.server.service.IndexQuery;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.Tokens;
import dev.rondel.server.service.shell.Relay;
import dev.rondel.server.service.shell.Work;
import dev.rondel.vnode.query.Hit;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** Listings and index queries. */
final class QueryResource {
    private final Service service;

    QueryResource(Service service) {
        this.service = service;
    }

    Work buckets(Incoming request, Bytes type) {
        long timeout = timeoutOf(request);
        return answer(
                Need.onType(Permission.LIST_BUCKETS, type),
                request,
                new BucketId(type, Bytes.EMPTY),
                () -> service.queries().buckets(type, timeout),
                listing(request, "buckets"));
    }

    Work keys(Incoming request, BucketId bucket) {
        long timeout = timeoutOf(request);
        return answer(
                Need.on(Permission.LIST_KEYS, bucket),
                request,
                bucket,
                () -> service.queries().keys(bucket, timeout),
                listing(request, "keys"));
    }

    /** The path is the index's name, then a term or the two ends of a range. */
    Work index(Incoming request, BucketId bucket, List<String> path) {
        if (path.size() < 2 || path.size() > 3)
            throw RequestException.invalid("An index query's path ends in index/NAME/TERM or index/NAME/MIN/MAX");
        List<Bytes> words = path.stream().map(Octets::bytes).toList();
        IndexQuery query = words.size() == 2
                ? IndexQuery.equalTo(bucket, words.get(0), words.get(1))
                : IndexQuery.between(bucket, words.get(0), words.get(1), words.get(2));
        query.returnTerms = request.isOn("return_terms");
        query.regex = request.bytes("term_regex");
        query.maxResults = request.number("max_results");
        Bytes continuation = request.base64("continuation");
        query.continuation = continuation == null ? null : Bytes.utf8(Octets.base64(continuation));
        query.timeoutMillis = timeoutOf(request);
        String field = query.showsTerms() ? ResultStyles.WITH_TERMS : "keys";
        ResultBody.Style style = request.isOn("stream")
                ? new ResultStyles.Multipart(
                        field, Octets.of(Tokens.random(service.loop().random())))
                : new ResultStyles.Document(field);
        return answer(
                Need.on(Permission.INDEX, bucket),
                request,
                bucket,
                () -> service.queries().index(query),
                style);
    }

    private static ResultBody.Style listing(Incoming request, String field) {
        String asked = request.parameter(field);
        if ("true".equalsIgnoreCase(asked)) return new ResultStyles.Document(field);
        if ("stream".equalsIgnoreCase(asked)) return new ResultStyles.Sequence(field);
        throw RequestException.invalid("To list %s, add ?%s=true or ?%s=stream".formatted(field, field, field));
    }

    private static long timeoutOf(Incoming request) {
        return Objects.requireNonNullElse(request.number("timeout"), 0L);
    }

    private static Work answer(
            Need need, Incoming request, BucketId bucket, Supplier<Feed<Hit>> query, ResultBody.Style style) {
        if (!request.delivery().headOnly())
            return Relay.of(need, bucket, query, new ResultBody(request.delivery(), style));
        return Work.local(need, () -> {
            query.get().close();
            return request.respond(HttpResponseStatus.OK)
                    .header("Content-Type", style.contentType())
                    .withoutLength();
        });
    }
}
