package dev.rondel.server.http;

import static dev.rondel.server.service.RequestException.invalid;

import dev.rondel.config.BucketId;
import dev.rondel.config.Words;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.DataTypeService.Update;
import dev.rondel.server.service.TransactionService;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.Write;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.databind.util.TokenBuffer;

/** Reads the body of a read or a write. A member that is unknown or repeated is refused; a null one is absent. */
final class TransactionReader {
    private static final List<String> OF_READ = List.of("keys", "at", "dataset");
    private static final List<String> OF_WRITE = List.of("ops", "condition", "id");
    private static final List<String> OF_KEY = List.of("type", "bucket", "key");
    private static final List<String> OF_OP =
            List.of("op", "type", "bucket", "key", "value", "value_base64", "content_type");
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final String BINARY = "application/octet-stream";

    record Read(List<Key> keys, Moment at) {}

    private final Incoming request;
    private final TransactionService transactions;
    private final List<Key> keys = new ArrayList<>();
    private final List<Op> ops = new ArrayList<>();

    TransactionReader(Incoming request, TransactionService transactions) {
        this.request = request;
        this.transactions = transactions;
    }

    Read read() {
        Members body = Json.read(request.body(), in -> new Members(in, "a read", OF_READ));
        return new Read(keys, TransactionService.moment(body.time("at"), body.text("dataset")));
    }

    Write write() {
        Members body = Json.read(request.body(), in -> new Members(in, "a write", OF_WRITE));
        String id = body.text("id");
        return new Write(id == null ? null : TransactionService.id(id), body.time("condition"), ops);
    }

    private Op op(Members op) {
        Op.Action action = Incoming.choice("op", op.required("op"), Op.Action.values());
        Key key = op.key();
        Kind kind = transactions.kindOf(key);
        if (kind != null && op.value != null) {
            Update update = OperationReader.read(
                    op.value.asParserOnFirstToken(ObjectReadContext.empty()), request, kind, false);
            return new Op(action, key, op.content(null), update.operation(), update.context());
        }
        String text =
                op.value == null ? null : string("value", op.value.asParserOnFirstToken(ObjectReadContext.empty()));
        return new Op(action, key, op.content(text), null, null);
    }

    private static String string(String name, JsonParser in) {
        if (!in.hasToken(JsonToken.VALUE_STRING)) throw invalid(name + " must be a string");
        return in.getString();
    }

    /** One object of the body. */
    private final class Members {
        private final String what;
        private final Map<String, String> texts = new HashMap<>();
        /** Kept as tokens, since what it means depends on a type that may come after it. */
        private @Nullable TokenBuffer value;

        Members(JsonParser in, String what, List<String> known) {
            this.what = what;
            if (!in.isExpectedStartObjectToken()) throw invalid(what + " must be an object");
            Set<String> seen = new HashSet<>();
            for (String name = in.nextName(); name != null; name = in.nextName()) {
                if (!known.contains(name))
                    throw invalid("%s has no member '%s'; it takes %s"
                            .formatted(what, Words.shown(name), String.join(", ", known)));
                if (!seen.add(name)) throw invalid("%s has %s twice".formatted(what, name));
                if (in.nextToken() != JsonToken.VALUE_NULL) take(name, in);
            }
        }

        private void take(String name, JsonParser in) {
            switch (name) {
                case "keys" -> fill(keys, name, in, item -> new Members(item, "a key", OF_KEY).key());
                case "ops" -> fill(ops, name, in, item -> op(new Members(item, "an op", OF_OP)));
                case "value" -> value = tokens(in);
                case "at", "condition" -> texts.put(name, in.getString());
                default -> texts.put(name, string(name, in));
            }
            if (in.currentToken().isStructStart()) throw Incoming.notATime(name);
        }

        private <T> void fill(List<T> items, String name, JsonParser in, Json.Reader<T> item) {
            if (!in.isExpectedStartArrayToken()) throw invalid(name + " must be an array");
            while (in.nextToken() != JsonToken.END_ARRAY) {
                if (items.size() == Transactions.MAX_KEYS)
                    throw invalid("too many keys: the limit is " + Transactions.MAX_KEYS);
                items.add(item.read(in));
            }
        }

        private TokenBuffer tokens(JsonParser in) {
            TokenBuffer tokens = TokenBuffer.forBuffering(in, ObjectReadContext.empty());
            int depth = 0;
            do {
                JsonToken token = in.currentToken();
                if (token.isStructStart()) depth++;
                else if (token.isStructEnd()) depth--;
                if (token.isStructStart() || token.isScalarValue()) request.countPart();
                tokens.copyCurrentEvent(in);
            } while (depth > 0 && in.nextToken() != null);
            return tokens;
        }

        @Nullable
        String text(String name) {
            return texts.get(name);
        }

        @Nullable
        Long time(String name) {
            return Incoming.time(name, text(name));
        }

        String required(String name) {
            String text = text(name);
            if (text == null) throw invalid("%s needs its %s".formatted(what, name));
            return text;
        }

        Key key() {
            BucketId bucket = new BucketId(Json.bytes(required("type")), Json.bytes(required("bucket")));
            return new Key(bucket, Json.bytes(required("key")));
        }

        @Nullable
        Content content(@Nullable String text) {
            String base64 = text("value_base64");
            if (text != null && base64 != null) throw invalid("an op takes value or value_base64, not both");
            if (base64 != null) return content(Octets.fromBase64(base64, "value_base64"), BINARY);
            return text == null ? null : content(Json.bytes(text), TEXT);
        }

        private Content content(Bytes bytes, String usualType) {
            Bytes type = Json.bytes(texts.getOrDefault("content_type", usualType));
            return new Content(bytes, type, null, null, List.of(), List.of(), List.of(), false, 0);
        }
    }
}
