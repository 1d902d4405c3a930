package dev.rondel.server.pb;

import static dev.rondel.server.pb.Wire.bytes;
import static dev.rondel.server.pb.Wire.string;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbCoverageEntry;
import dev.rondel.pb.RpbCoverageReq;
import dev.rondel.pb.RpbCoverageResp;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbIndexBodyResp;
import dev.rondel.pb.RpbIndexReq;
import dev.rondel.pb.RpbIndexResp;
import dev.rondel.pb.RpbKeyObject;
import dev.rondel.pb.RpbListBucketsReq;
import dev.rondel.pb.RpbListBucketsResp;
import dev.rondel.pb.RpbListKeysReq;
import dev.rondel.pb.RpbListKeysResp;
import dev.rondel.pb.RpbPair;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.server.service.Bodies;
import dev.rondel.server.service.IndexQuery;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Relay;
import dev.rondel.server.service.shell.Work;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.query.Coverage;
import dev.rondel.vnode.query.Hit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Listings, index queries and coverage plans. Some clients take a {@code done} that is false for an end, so none is sent. */
final class QueryCalls {
    private final Service service;

    QueryCalls(Service service) {
        this.service = service;
    }

    Work buckets(RpbListBucketsReq request) {
        BucketId all = Wire.bucket(request.hasType(), request.getType(), ByteString.EMPTY);
        return Relay.of(
                Need.onType(Permission.LIST_BUCKETS, all.type()),
                all,
                () -> service.queries().buckets(all.type(), Integer.toUnsignedLong(request.getTimeout())),
                new Frames<>(service, MessageCode.LIST_BUCKETS_RESP, request.getStream(), (hits, _, done) -> {
                    RpbListBucketsResp.Builder reply =
                            RpbListBucketsResp.newBuilder().addAllBuckets(names(hits));
                    return (done ? reply.setDone(true) : reply).build();
                }));
    }

    Work keys(RpbListKeysReq request) {
        BucketId bucket = Wire.bucket(request.hasType(), request.getType(), request.getBucket());
        return Relay.of(
                Need.on(Permission.LIST_KEYS, bucket),
                bucket,
                () -> service.queries().keys(bucket, Integer.toUnsignedLong(request.getTimeout())),
                new Frames<>(service, MessageCode.LIST_KEYS_RESP, true, (hits, _, done) -> {
                    RpbListKeysResp.Builder reply = RpbListKeysResp.newBuilder().addAllKeys(names(hits));
                    return (done ? reply.setDone(true) : reply).build();
                }));
    }

    Work index(RpbIndexReq request) {
        IndexQuery query = queryOf(request);
        if (request.getReturnBody() && query.isOnKeys()) {
            return Relay.of(
                    Need.on(Permission.INDEX, query.bucket()).and(Need.on(Permission.GET, query.bucket())),
                    query.bucket(),
                    () -> service.queries().bodies(query),
                    new Frames<>(service, MessageCode.INDEX_BODY_RESP, request.getStream(), QueryCalls::bodies));
        }
        return Relay.of(
                Need.on(Permission.INDEX, query.bucket()),
                query.bucket(),
                () -> service.queries().index(query),
                new Frames<>(service, MessageCode.INDEX_RESP, request.getStream(), (hits, continuation, done) -> {
                    RpbIndexResp.Builder reply = RpbIndexResp.newBuilder();
                    if (query.showsTerms()) hits.forEach(hit -> reply.addResults(pair(hit)));
                    else reply.addAllKeys(names(hits));
                    if (continuation != null) reply.setContinuation(continuation);
                    return (done ? reply.setDone(true) : reply).build();
                }));
    }

    private static IndexQuery queryOf(RpbIndexReq request) {
        BucketId bucket = Wire.bucket(request.hasType(), request.getType(), request.getBucket());
        Bytes index = bytes(request.getIndex());
        IndexQuery query = request.getQtype() == RpbIndexReq.IndexQueryType.eq
                ? IndexQuery.equalTo(bucket, index, bytes(request.hasKey(), request.getKey()))
                : IndexQuery.between(
                        bucket,
                        index,
                        bytes(request.hasRangeMin(), request.getRangeMin()),
                        bytes(request.hasRangeMax(), request.getRangeMax()));
        query.returnTerms = request.getReturnTerms();
        query.regex = bytes(request.hasTermRegex(), request.getTermRegex());
        query.maxResults = Wire.unsigned(request.hasMaxResults(), request.getMaxResults());
        query.continuation = bytes(request.getContinuation());
        query.coverContext = bytes(request.getCoverContext());
        query.timeoutMillis = Integer.toUnsignedLong(request.getTimeout());
        return query;
    }

    private static MessageLite bodies(List<Bodies.Body> bodies, @Nullable ByteString continuation, boolean done) {
        RpbIndexBodyResp.Builder reply = RpbIndexBodyResp.newBuilder();
        for (Bodies.Body body : bodies) {
            RpbGetResp.Builder object = RpbGetResp.newBuilder()
                    .setVclock(string(body.siblings().vclock()))
                    .addAllContent(Contents.toWire(body.siblings(), false));
            reply.addObjects(
                    RpbKeyObject.newBuilder().setKey(string(body.key())).setObject(object));
        }
        if (continuation != null) reply.setContinuation(continuation);
        return (done ? reply.setDone(true) : reply).build();
    }

    Work coverage(RpbCoverageReq request) {
        BucketId bucket = Wire.bucket(request.hasType(), request.getType(), request.getBucket());
        return Work.reading(
                        new Key(bucket, Bytes.EMPTY),
                        () -> service.queries()
                                .coverage(
                                        bucket,
                                        Integer.toUnsignedLong(request.getMinPartitions()),
                                        bytes(request.hasReplaceCover(), request.getReplaceCover()),
                                        request.getUnavailableCoverList().stream()
                                                .map(Wire::bytes)
                                                .toList())
                                .thenApply(QueryCalls::plan))
                .needing(Need.on(Permission.INDEX, bucket));
    }

    private static Answer plan(List<Coverage.Stop> stops) {
        RpbCoverageResp.Builder reply = RpbCoverageResp.newBuilder();
        for (Coverage.Stop stop : stops) {
            reply.addEntries(RpbCoverageEntry.newBuilder()
                    .setIp(ByteString.copyFromUtf8(stop.address().host().replaceAll("[\\[\\]]", "")))
                    .setPort(stop.address().port())
                    .setKeyspaceDesc(ByteString.copyFromUtf8(stop.slice().describe()))
                    .setCoverContext(string(stop.slice().toBytes())));
        }
        return PbAnswer.of(MessageCode.COVERAGE_RESP, reply.build());
    }

    private static List<ByteString> names(List<Hit> hits) {
        return hits.stream().map(hit -> string(hit.name())).toList();
    }

    private static RpbPair pair(Hit hit) {
        return RpbPair.newBuilder()
                .setKey(string(hit.term()))
                .setValue(string(hit.name()))
                .build();
    }
}
