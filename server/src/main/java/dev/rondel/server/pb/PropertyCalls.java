package dev.rondel.server.pb;

import static dev.rondel.server.pb.Wire.bytes;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.rondel.config.BucketId;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.Quorums;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.pb.RpbGetBucketReq;
import dev.rondel.pb.RpbGetBucketResp;
import dev.rondel.pb.RpbGetBucketTypeReq;
import dev.rondel.pb.RpbModFun;
import dev.rondel.pb.RpbResetBucketReq;
import dev.rondel.pb.RpbSetBucketReq;
import dev.rondel.pb.RpbSetBucketTypeReq;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.server.service.PropertyService;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Work;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The properties of buckets and types. The message's fields bear the properties' names, which is how they are matched. */
final class PropertyCalls {
    private static final Set<String> QUORUMS = Set.of("r", "pr", "w", "dw", "pw", "rw");

    private final PropertyService properties;

    PropertyCalls(Service service) {
        this.properties = service.properties();
    }

    Work getBucket(RpbGetBucketReq request) {
        BucketId bucket = Wire.bucket(request.hasType(), request.getType(), request.getBucket());
        return Work.local(Need.on(Permission.GET_BUCKET, bucket), () -> answer(properties.ofBucket(bucket)));
    }

    Work getType(RpbGetBucketTypeReq request) {
        return Work.local(
                Need.onType(Permission.GET_BUCKET_TYPE, bytes(request.getType())),
                () -> answer(properties.ofType(bytes(request.getType()))));
    }

    Work setBucket(RpbSetBucketReq request) {
        BucketId bucket = Wire.bucket(request.hasType(), request.getType(), request.getBucket());
        return change(
                Need.on(Permission.SET_BUCKET, bucket),
                MessageCode.SET_BUCKET_RESP,
                () -> properties.setBucket(bucket, fromWire(request.getProps())));
    }

    Work setType(RpbSetBucketTypeReq request) {
        return change(
                Need.onType(Permission.SET_BUCKET_TYPE, bytes(request.getType())),
                MessageCode.SET_BUCKET_RESP,
                () -> properties.setType(bytes(request.getType()), fromWire(request.getProps())));
    }

    Work resetBucket(RpbResetBucketReq request) {
        BucketId bucket = Wire.bucket(request.hasType(), request.getType(), request.getBucket());
        return change(
                Need.on(Permission.SET_BUCKET, bucket),
                MessageCode.RESET_BUCKET_RESP,
                () -> properties.resetBucket(bucket));
    }

    private static Work change(Need need, MessageCode done, Supplier<CompletableFuture<?>> change) {
        return Work.changingMetadata(need, () -> change.get().thenApply(_ -> PbAnswer.empty(done)));
    }

    private static Answer answer(Map<String, Object> props) {
        RpbBucketProps.Builder out =
                RpbBucketProps.newBuilder().setHasPrecommit(true).setHasPostcommit(true);
        props.forEach((name, value) -> {
            FieldDescriptor field = RpbBucketProps.getDescriptor().findFieldByName(name);
            if (field != null && !field.isRepeated()) out.setField(field, toWire(name, value));
        });
        return PbAnswer.of(
                MessageCode.GET_BUCKET_RESP,
                RpbGetBucketResp.newBuilder().setProps(out).build());
    }

    private static Object toWire(String name, Object value) {
        if (value instanceof Map<?, ?> function) {
            return RpbModFun.newBuilder()
                    .setModule(ByteString.copyFromUtf8(String.valueOf(function.get("mod"))))
                    .setFunction(ByteString.copyFromUtf8(String.valueOf(function.get("fun"))))
                    .build();
        }
        if (!(value instanceof String word)) return value;
        if (!QUORUMS.contains(name)) return ByteString.copyFromUtf8(word);
        return switch (word) {
            case "one" -> Quorums.ONE;
            case "all" -> Quorums.ALL;
            default -> Quorums.QUORUM;
        };
    }

    private static Map<String, Object> fromWire(RpbBucketProps sent) {
        Map<String, Object> props = new TreeMap<>();
        sent.getAllFields().forEach((field, value) -> {
            Object plain = QUORUMS.contains(field.getName()) ? Wire.quorum(true, (Integer) value) : fromWire(value);
            if (plain != null) props.put(field.getName(), plain);
        });
        return props;
    }

    private static Object fromWire(Object value) {
        return switch (value) {
            case Integer number -> Integer.toUnsignedLong(number);
            case ByteString text -> text.toStringUtf8();
            case EnumValueDescriptor mode -> mode.getName().toLowerCase(Locale.ROOT);
            case RpbModFun function ->
                Map.of(
                        "mod", function.getModule().toStringUtf8(),
                        "fun", function.getFunction().toStringUtf8());
            default -> value;
        };
    }
}
