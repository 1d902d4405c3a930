package dev.rondel.server.monitor;

import dev.rondel.config.BucketProps;
import dev.rondel.config.DataType;
import dev.rondel.crdt.Dot;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.protocol.Inspector;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** A key's replicas and siblings, as the console is sent them. */
final class KeyReport {
    private static final int PREVIEW_BYTES = 512;

    private KeyReport() {}

    static Map<String, Object> of(BucketProps props, List<Inspector.Place> places) {
        Map<Dot, Content> siblings = new LinkedHashMap<>();
        for (Inspector.Place place : places) place.siblings().forEach(held -> siblings.put(held.dot(), held.content()));
        DataType type = props.dataType();
        return Map.of(
                "datatype", type == null ? "" : type.word(),
                "transactional", props.isTransactional(),
                "replicas", places.stream().map(KeyReport::replica).toList(),
                "siblings",
                        siblings.entrySet().stream()
                                .map(each -> sibling(each.getKey(), each.getValue(), places))
                                .toList());
    }

    private static Map<String, Object> replica(Inspector.Place place) {
        return Map.of(
                "node", place.node().toString(),
                "partition", place.partition(),
                "primary", place.isPrimary(),
                "state", place.state().name().toLowerCase(Locale.ROOT),
                "bytes", place.summary().tally().bytes());
    }

    private static Map<String, Object> sibling(Dot dot, Content content, List<Inspector.Place> places) {
        List<String> holders = places.stream()
                .filter(place -> place.holds(dot))
                .map(place -> place.node().toString())
                .toList();
        Bytes value = content.value();
        return Map.of(
                "preview",
                        value.slice(0, Math.min(value.length(), PREVIEW_BYTES)).toUtf8(),
                "bytes", value.length(),
                "cut", value.length() > PREVIEW_BYTES,
                "content_type",
                        Objects.requireNonNullElse(content.contentType(), Bytes.EMPTY)
                                .toUtf8(),
                "deleted", content.deleted(),
                "replaced", places.stream().anyMatch(place -> place.hasReplaced(dot)),
                "time", content.modifiedMicros(),
                "held_by", holders);
    }
}
