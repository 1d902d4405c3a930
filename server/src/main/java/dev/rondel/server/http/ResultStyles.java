package dev.rondel.server.http;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.server.service.Feed;
import dev.rondel.server.service.RequestException;
import dev.rondel.vnode.query.Hit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Riak's three ways to write results. In each, {@code field} names the list, and {@code results} are terms with keys. */
final class ResultStyles {
    static final String WITH_TERMS = "results";

    private ResultStyles() {}

    /** One JSON object, however many parts it takes. */
    record Document(String field) implements ResultBody.Style {
        @Override
        public String contentType() {
            return Response.JSON;
        }

        @Override
        public Bytes write(Feed.Part<Hit> part, boolean isFirst) {
            Bytes list = Json.write(plain(field, part.items()));
            Encoder out = new Encoder();
            if (isFirst) out.raw(Bytes.utf8("{\"" + field + "\":["));
            else if (!part.items().isEmpty()) out.u8(',');
            out.raw(list.slice(1, list.length() - 1));
            if (!part.isLast()) return out.toBytes();
            out.u8(']');
            Bytes continuation = part.continuation();
            if (continuation != null) out.raw(Bytes.utf8(",\"continuation\":\"" + continuation.toUtf8() + "\""));
            return out.u8('}').toBytes();
        }

        @Override
        public @Nullable Bytes failure(RequestException cause) {
            return null;
        }
    }

    /** JSON objects back to back, the last with an empty list or an error. */
    record Sequence(String field) implements ResultBody.Style {
        @Override
        public String contentType() {
            return Response.JSON;
        }

        @Override
        public Bytes write(Feed.Part<Hit> part, boolean isFirst) {
            Bytes some = part.items().isEmpty() ? Bytes.EMPTY : object(field, part.items());
            return part.isLast() ? some.concat(object(field, List.of())) : some;
        }

        @Override
        public Bytes failure(RequestException cause) {
            return error(cause);
        }
    }

    /** A JSON object in each part, with the continuation or an error in one of its own. */
    record Multipart(String field, String boundary) implements ResultBody.Style {
        @Override
        public String contentType() {
            return "multipart/mixed;boundary=" + boundary;
        }

        @Override
        public Bytes write(Feed.Part<Hit> part, boolean isFirst) {
            Bytes text = part.items().isEmpty() ? Bytes.EMPTY : framed(object(field, part.items()));
            Bytes continuation = part.continuation();
            if (continuation != null)
                text = text.concat(framed(Json.write(Map.of("continuation", continuation.toUtf8()))));
            return part.isLast() ? closed(text) : text;
        }

        @Override
        public Bytes failure(RequestException cause) {
            return closed(framed(error(cause)));
        }

        private Bytes framed(Bytes json) {
            return Bytes.utf8("\r\n--" + boundary + "\r\nContent-Type: application/json\r\n\r\n")
                    .concat(json);
        }

        private Bytes closed(Bytes text) {
            return text.concat(Bytes.utf8("\r\n--" + boundary + "--\r\n"));
        }
    }

    private static Bytes object(String field, List<Hit> hits) {
        return Json.write(Map.of(field, plain(field, hits)));
    }

    private static Bytes error(RequestException cause) {
        return Json.write(Map.of("error", String.valueOf(cause.getMessage())));
    }

    private static List<?> plain(String field, List<Hit> hits) {
        if (!field.equals(WITH_TERMS))
            return hits.stream().map(hit -> Json.text(hit.name())).toList();
        return hits.stream()
                .map(hit -> Map.of(Json.text(hit.term()), Json.text(hit.name())))
                .toList();
    }
}
