package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbIndexBodyResp;
import dev.rondel.pb.RpbIndexReq;
import dev.rondel.pb.RpbIndexReq.IndexQueryType;
import dev.rondel.pb.RpbIndexResp;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A secondary index of one bucket. Results come in order of term, then key, and ranges include both ends. */
public final class Index {
    /** A key, and the term that it was found by. */
    public record Entry(ByteString term, ByteString key) {}

    private final Session session;
    private final RpbIndexReq request;

    /** The request names the bucket and the index. */
    Index(Session session, RpbIndexReq.Builder request) {
        this.session = session;
        this.request = request.setQtype(IndexQueryType.eq).build();
    }

    /** Keeps only the terms of a range that an RE2 expression matches. */
    public Index matching(String regex) {
        return new Index(session, request.toBuilder().setTermRegex(ByteString.copyFromUtf8(regex)));
    }

    public Pages<ByteString> keysWith(long term) {
        return keysWith(Long.toString(term));
    }

    public Pages<ByteString> keysWith(String term) {
        return keysWith(ByteString.copyFromUtf8(term));
    }

    public Pages<ByteString> keysWith(ByteString term) {
        return pages(request.toBuilder().setKey(term).build(), RpbIndexResp::getKeysList);
    }

    public Pages<Entry> between(long min, long max) {
        return between(Long.toString(min), Long.toString(max));
    }

    public Pages<Entry> between(String min, String max) {
        return between(ByteString.copyFromUtf8(min), ByteString.copyFromUtf8(max));
    }

    public Pages<Entry> between(ByteString min, ByteString max) {
        RpbIndexReq range = request.toBuilder()
                .setQtype(IndexQueryType.range)
                .setRangeMin(min)
                .setRangeMax(max)
                .setReturnTerms(true)
                .build();
        // The index $key has no terms but its keys, and answers with those alone.
        return pages(
                range,
                reply -> Stream.concat(
                                reply.getResultsList().stream().map(pair -> new Entry(pair.getKey(), pair.getValue())),
                                reply.getKeysList().stream().map(key -> new Entry(key, key)))
                        .toList());
    }

    /** Only the keys of one slice of a coverage plan. */
    Index within(ByteString cover) {
        return new Index(session, request.toBuilder().setCoverContext(cover));
    }

    /** Of the index {@code $bucket}. */
    Pages<Map.Entry<ByteString, Siblings>> objects() {
        RpbIndexReq query = request.toBuilder()
                .setKey(request.getBucket())
                .setReturnBody(true)
                .build();
        return new Pages<>(continuation -> session.send(
                        MessageCode.INDEX_REQ,
                        pageOf(query, continuation),
                        MessageCode.INDEX_BODY_RESP,
                        RpbIndexBodyResp.parser(),
                        Request.Effect.READ,
                        null)
                .thenApply(reply -> new Page<>(
                        reply.getObjectsList().stream()
                                .map(found -> Map.entry(found.getKey(), Siblings.of(found.getObject())))
                                .toList(),
                        reply.getContinuation())));
    }

    private <T> Pages<T> pages(RpbIndexReq query, Function<RpbIndexResp, List<T>> items) {
        return new Pages<>(continuation -> session.read(
                        MessageCode.INDEX_REQ, pageOf(query, continuation), RpbIndexResp.parser(), null)
                .thenApply(reply -> new Page<>(items.apply(reply), reply.getContinuation())));
    }

    private RpbIndexReq pageOf(RpbIndexReq query, ByteString continuation) {
        RpbIndexReq.Builder page = query.toBuilder()
                .setMaxResults(session.options().pageSize())
                .setTimeout(session.options().timeoutMillis());
        return (continuation.isEmpty() ? page : page.setContinuation(continuation)).build();
    }
}
