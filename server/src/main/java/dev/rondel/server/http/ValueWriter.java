package dev.rondel.server.http;

import dev.rondel.crdt.Element;
import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.Kinds;
import dev.rondel.server.service.Value;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;

/** Writes a data type as JSON, a batch at a time. */
final class ValueWriter {
    private final Value value;
    private final @Nullable Bytes context;
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private @Nullable JsonGenerator generator;

    /** The sets and maps begun and not yet ended, the value itself among them. */
    private int open;

    ValueWriter(Value value, @Nullable Bytes context) {
        this.value = value;
        this.context = context;
    }

    /** Writes a value that has only one batch as the member {@code value} of an object. */
    static void writeWhole(JsonGenerator out, Value value) {
        ValueWriter writer = new ValueWriter(value, null);
        writer.beginValue(out);
        writer.writeElements(out);
        writer.endContainers(out, 0);
    }

    /** The JSON for the value's current batch. Those of all batches make one document. */
    Bytes writeBatch() {
        if (generator == null) generator = begin();
        writeElements(generator);
        if (value.isLastBatch()) end(generator);
        else generator.flush();
        Bytes json = Bytes.wrap(written.toByteArray());
        written.reset();
        return json;
    }

    private JsonGenerator begin() {
        JsonGenerator out = Json.FACTORY.createGenerator(ObjectWriteContext.empty(), written);
        out.writeStartObject();
        out.writeStringProperty("type", Kinds.word(value.kind()));
        beginValue(out);
        return out;
    }

    private void beginValue(JsonGenerator out) {
        out.writeName("value");
        if (value.kind() == Kind.COUNTER || value.kind() == Kind.HLL) out.writeNumber(value.number());
        else beginContainer(out, value.kind());
    }

    private void writeElements(JsonGenerator out) {
        if (open == 0) return;
        for (Element element : value.batch()) write(out, element);
    }

    private void write(JsonGenerator out, Element element) {
        endContainers(out, element.depth() + 1);
        Field field = element.field();
        if (field.kind() != Kind.MEMBER) out.writeName(Json.text(FieldNames.of(field)));
        switch (field.kind()) {
            case MEMBER -> out.writeString(Json.text(field.name()));
            case COUNTER -> out.writeNumber(element.number());
            case REGISTER -> out.writeString(Json.text(element.payload()));
            case FLAG -> out.writeBoolean(element.isEnabled());
            default -> beginContainer(out, field.kind());
        }
    }

    private void end(JsonGenerator out) {
        endContainers(out, 0);
        if (context != null) out.writeStringProperty("context", Octets.base64(context));
        Bytes continuation = value.continuation();
        if (continuation != null) out.writeStringProperty("continuation", Octets.base64ForUrl(continuation));
        out.writeEndObject();
        out.close();
    }

    private void beginContainer(JsonGenerator out, Kind kind) {
        if (kind == Kind.MAP) out.writeStartObject();
        else out.writeStartArray();
        open++;
    }

    private void endContainers(JsonGenerator out, int toKeep) {
        for (; open > toKeep; open--) {
            if (out.streamWriteContext().inArray()) out.writeEndArray();
            else out.writeEndObject();
        }
    }
}
