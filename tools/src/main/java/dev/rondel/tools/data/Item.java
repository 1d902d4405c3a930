package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.Content;
import dev.rondel.client.Row;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.pb.RpbContent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What moves between a cluster and a line of JSON: an object's siblings or, if there is a kind, a data type's value.
 * A large set or map is several items, which add up.
 */
record Item(
        ByteString key, List<RpbContent> siblings, @Nullable DataType kind, DtValue data) {
    private static final String STAND_IN = "application/riak_";

    static Item object(ByteString key, List<RpbContent> siblings) {
        return new Item(key, siblings, null, DtValue.getDefaultInstance());
    }

    static Item dataType(ByteString key, DataType kind, DtValue data) {
        return new Item(key, List.of(), kind, data);
    }

    /** A deletion has no siblings. */
    static Item of(Row row, @Nullable DataType kind) {
        ByteString key = row.key().name();
        if (kind != null && row.message().hasDtValue())
            return dataType(key, kind, row.message().getDtValue());
        return object(key, row.content().map(Content::message).stream().toList());
    }

    /**
     * What a get found. There a data type shows only its kind, as a content type, so {@code fetch} is asked for its
     * value. An ordinary object may have such a content type too, so only some contents {@code mayStandIn}.
     */
    static Stream<Item> found(
            ByteString key,
            List<RpbContent> contents,
            Predicate<RpbContent> mayStandIn,
            Function<DataType, Stream<Item>> fetch) {
        List<RpbContent> siblings = new ArrayList<>();
        DataType kind = null;
        for (RpbContent content : contents) {
            if (content.getDeleted()) continue;
            String type = content.getContentType().toStringUtf8();
            DataType named = type.startsWith(STAND_IN) && mayStandIn.test(content)
                    ? kindNamed(type.substring(STAND_IN.length()))
                    : null;
            if (named == null) siblings.add(content);
            else kind = named;
        }
        return Stream.concat(
                siblings.isEmpty() ? Stream.empty() : Stream.of(object(key, siblings)),
                kind == null ? Stream.empty() : fetch.apply(kind));
    }

    /** Null for a bucket of objects. */
    static @Nullable DataType kindIn(RpbBucketProps props) {
        return kindNamed(props.getDatatype().toStringUtf8());
    }

    /** The same, for a bucket that is to be copied. */
    static @Nullable DataType kindToCopy(BucketName bucket, RpbBucketProps props) {
        DataType kind = kindIn(props);
        if (kind != DataType.HLL) return kind;
        throw DataCommand.refusal(bucket + " holds hlls, which cannot be copied: a read gives only an estimate");
    }

    static @Nullable DataType kindNamed(String word) {
        return Stream.of(DataType.values())
                .filter(kind -> Text.word(kind).equals(word))
                .findAny()
                .orElse(null);
    }

    long bytes() {
        return data.getSerializedSize()
                + siblings.stream().mapToLong(RpbContent::getSerializedSize).sum();
    }

    List<ByteString> members() {
        return kind == DataType.GSET ? data.getGsetValueList() : data.getSetValueList();
    }
}
