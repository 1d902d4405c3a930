package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.Bucket;
import dev.rondel.client.Content;
import dev.rondel.client.DataTypeRef;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtQueryResp;
import dev.rondel.pb.MapField;
import dev.rondel.pb.RpbContent;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads keys as items. The first page is read at once, and the others as they are used. */
final class Reads {
    private static final int PAGE = 1000;

    private Reads() {}

    /** Whatever the key holds. {@code kind} saves a request if it is known. */
    static Stream<Item> key(Bucket bucket, ByteString key, @Nullable DataType kind) {
        if (kind != null) return dataType(bucket.dataType(key), kind, List.of());
        List<RpbContent> contents =
                bucket.object(key).get().values().stream().map(Content::message).toList();
        return Item.found(
                key,
                contents,
                // Only the stand-in for a transactional data type has a time.
                content -> !content.hasLastMod()
                        || (content.getValue().isEmpty() && Item.kindIn(bucket.properties()) != null),
                found -> dataType(bucket.dataType(key), found, List.of()));
    }

    static Stream<Item> dataType(DataTypeRef ref, DataType kind, List<MapField> path) {
        boolean isPaged = kind != DataType.COUNTER && kind != DataType.HLL;
        Function<ByteString, DtQueryResp> page = from -> ref.query(query -> {
            if (isPaged) query.setMaxResults(PAGE);
            if (!from.isEmpty()) query.setContinuation(from);
            return query.addAllPath(path);
        });
        return Stream.iterate(
                        Optional.of(page.apply(ByteString.EMPTY)).filter(DtQueryResp::getFound),
                        Optional::isPresent,
                        last -> last.filter(DtQueryResp::hasContinuation)
                                .map(reply -> page.apply(reply.getContinuation())))
                .map(reply -> Item.dataType(
                        ref.key().name(), kind, reply.orElseThrow().getValue()));
    }
}
