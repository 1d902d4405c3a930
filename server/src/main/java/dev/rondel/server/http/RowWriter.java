package dev.rondel.server.http;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.Kinds;
import dev.rondel.server.service.TransactionService.Rows;
import dev.rondel.server.service.TransactionService.Shown;
import dev.rondel.server.service.Value;
import java.io.ByteArrayOutputStream;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;

/** Writes the versions of transactional keys as JSON. */
public final class RowWriter {
    private interface Members {
        void write(JsonGenerator out);
    }

    private RowWriter() {}

    /** One row with its type and bucket, on one line. */
    public static Bytes line(Shown row) {
        return object(out -> row(out, row, true));
    }

    static Bytes reading(Rows rows) {
        return object(out -> {
            out.writeNumberProperty("at", rows.at());
            rows(out, rows, true);
        });
    }

    static Bytes page(Rows rows) {
        return object(out -> {
            rows(out, rows, false);
            if (rows.continuation() != null)
                out.writeStringProperty("continuation", Octets.base64ForUrl(rows.continuation()));
        });
    }

    private static void rows(JsonGenerator out, Rows rows, boolean withBucket) {
        out.writeArrayPropertyStart("rows");
        for (Shown row : rows.rows()) {
            out.writeStartObject();
            row(out, row, withBucket);
            out.writeEndObject();
        }
        out.writeEndArray();
    }

    private static void row(JsonGenerator out, Shown row, boolean withBucket) {
        if (withBucket) {
            out.writeStringProperty("type", Json.text(row.key().bucket().type()));
            out.writeStringProperty("bucket", Json.text(row.key().bucket().name()));
        }
        out.writeStringProperty("key", Json.text(row.key().name()));
        out.writeNumberProperty("time", row.time());
        if (row.data() != null) data(out, row.data());
        else if (row.object() != null) bytes(out, row.object().value());
        else out.writeNullProperty("value");
    }

    private static void data(JsonGenerator out, Value data) {
        ValueWriter.writeWhole(out, data);
        Bytes context = data.context();
        if (context != null && Kinds.hasContext(data.kind()))
            out.writeStringProperty("context", Octets.base64(context));
    }

    private static void bytes(JsonGenerator out, Bytes value) {
        String text = value.toUtf8();
        if (Bytes.utf8(text).equals(value)) out.writeStringProperty("value", text);
        else out.writeStringProperty("value_base64", Octets.base64(value));
    }

    private static Bytes object(Members members) {
        ByteArrayOutputStream written = new ByteArrayOutputStream();
        try (JsonGenerator out = Json.FACTORY.createGenerator(ObjectWriteContext.empty(), written)) {
            out.writeStartObject();
            members.write(out);
            out.writeEndObject();
        }
        return Bytes.wrap(written.toByteArray());
    }
}
