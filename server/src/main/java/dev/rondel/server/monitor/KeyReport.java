package dev.rondel.server.monitor;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.BucketProps;
import dev.rondel.config.DataType;
import dev.rondel.crdt.Dot;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.protocol.Inspector;
import java.util.ArrayList;
import java.util.HashMap;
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
        Map<Dot, List<String>> holders = new HashMap<>();
        for (Inspector.Place place : places) {
            for (StoredObject.Sibling sibling : place.siblings()) {
                siblings.put(sibling.dot(), sibling.content());
                holders.computeIfAbsent(sibling.dot(), unused -> new ArrayList<>())
                        .add(place.node().toString());
            }
        }
        DataType type = props.dataType();
        return Map.of(
                "datatype", type == null ? "" : type.word(),
                "transactional", props.isTransactional(),
                "replicas", places.stream().map(KeyReport::replica).toList(),
                "siblings",
                        siblings.entrySet().stream()
                                .map(each -> sibling(each.getValue(), requireNonNull(holders.get(each.getKey()))))
                                .toList());
    }

    private static Map<String, Object> replica(Inspector.Place place) {
        return Map.of(
                "node", place.node().toString(),
                "partition", place.partition(),
                "primary", place.isPrimary(),
                "state", place.state().name().toLowerCase(Locale.ROOT),
                "bytes", place.bytes());
    }

    private static Map<String, Object> sibling(Content content, List<String> holders) {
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
                "time", content.modifiedMicros(),
                "held_by", holders);
    }
}
