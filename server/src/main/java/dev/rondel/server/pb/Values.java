package dev.rondel.server.pb;

import static dev.rondel.server.pb.Wire.string;

import com.google.protobuf.ByteString;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.Kind;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapEntry;
import dev.rondel.pb.MapField;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.Value;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** Builds the message for a data type from its elements. */
final class Values {
    private final List<Element> elements;
    private int next;

    private Values(List<Element> elements) {
        this.elements = elements;
    }

    static DtFetchResp.DataType typeOf(Value value) {
        return DtFetchResp.DataType.valueOf(value.kind().name());
    }

    static DtValue toWire(Value value, List<Element> elements) {
        DtValue.Builder out = DtValue.newBuilder();
        Values values = new Values(elements);
        switch (value.kind()) {
            case COUNTER -> out.setCounterValue(exact(value.number()));
            case HLL -> out.setHllValue(value.number().longValue());
            case SET -> out.addAllSetValue(values.members(0));
            case GSET -> out.addAllGsetValue(values.members(0));
            default -> out.addAllMapValue(values.entries(0));
        }
        return out.build();
    }

    static long exact(BigInteger counter) {
        if (counter.bitLength() < Long.SIZE) return counter.longValue();
        throw Errors.failed(
                "a counter is at %s, beyond the 64 bits of this protocol; read it over HTTP".formatted(counter));
    }

    private boolean hasChildAt(int depth) {
        return next < elements.size() && elements.get(next).depth() == depth;
    }

    private List<ByteString> members(int depth) {
        List<ByteString> members = new ArrayList<>();
        while (hasChildAt(depth))
            members.add(string(elements.get(next++).field().name()));
        return members;
    }

    private List<MapEntry> entries(int depth) {
        List<MapEntry> entries = new ArrayList<>();
        while (hasChildAt(depth)) {
            Element element = elements.get(next++);
            Kind kind = element.field().kind();
            MapEntry.Builder entry = MapEntry.newBuilder()
                    .setField(MapField.newBuilder()
                            .setName(string(element.field().name()))
                            .setType(MapField.MapFieldType.valueOf(kind.name())));
            switch (kind) {
                case COUNTER -> entry.setCounterValue(exact(element.number()));
                case SET -> entry.addAllSetValue(members(depth + 1));
                case REGISTER -> entry.setRegisterValue(string(element.payload()));
                case FLAG -> entry.setFlagValue(element.isEnabled());
                default -> entry.addAllMapValue(entries(depth + 1));
            }
            entries.add(entry.build());
        }
        return entries;
    }
}
