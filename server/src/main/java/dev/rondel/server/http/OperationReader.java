package dev.rondel.server.http;

import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Operation.FieldUpdate;
import dev.rondel.crdt.Operation.MemberChange;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.DataTypeService.Update;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.Kinds;
import dev.rondel.server.service.RequestException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads a data type operation from JSON, token by token, as the order of an object's members matters. */
final class OperationReader {
    private final JsonParser in;
    private final Incoming request;
    private @Nullable Bytes context;

    private OperationReader(JsonParser in, Incoming request) {
        this.in = in;
        this.request = request;
    }

    static Update read(Incoming request, Kind kind, boolean returnBody) {
        return Json.read(request.body(), in -> read(in, request, kind, returnBody));
    }

    /** Reads the operation that starts at the current token. */
    static Update read(JsonParser in, Incoming request, Kind kind, boolean returnBody) {
        OperationReader reader = new OperationReader(in, request);
        Operation operation = reader.operation(kind, 0);
        return new Update(kind, operation, reader.context, returnBody);
    }

    /** @param depth how many maps lie around this value */
    private Operation operation(Kind kind, int depth) {
        request.countPart();
        return switch (kind) {
            case COUNTER -> counter(depth);
            case REGISTER -> register(depth);
            case FLAG -> flag();
            case MAP -> map(depth);
            default -> members(kind, depth);
        };
    }

    private Operation counter(int depth) {
        if (isWord("increment")) return new Operation.Increment(1);
        if (isWord("decrement")) return new Operation.Increment(-1);
        if (in.currentToken().isNumeric()) return increment(amount());
        String expected = "an integer, or one of {\"increment\":N} and {\"decrement\":N}";
        if (!in.isExpectedStartObjectToken()) throw invalid(Kind.COUNTER, expected);
        String verb = nextVerb(depth);
        if (!"increment".equals(verb) && !"decrement".equals(verb)) throw invalid(Kind.COUNTER, expected);
        BigInteger amount = "increment".equals(verb) ? amount() : amount().negate();
        if (nextVerb(depth) != null) throw invalid(Kind.COUNTER, expected);
        return increment(amount);
    }

    private BigInteger amount() {
        if (!in.hasToken(JsonToken.VALUE_NUMBER_INT)) throw invalid(Kind.COUNTER, "an amount that is an integer");
        return in.getBigIntegerValue();
    }

    private Operation register(int depth) {
        if (!in.isExpectedStartObjectToken()) return new Operation.Assign(string(Kind.REGISTER));
        String expected = "a string or {\"assign\":STRING}";
        if (!"assign".equals(nextVerb(depth))) throw invalid(Kind.REGISTER, expected);
        Bytes value = string(Kind.REGISTER);
        if (nextVerb(depth) != null) throw invalid(Kind.REGISTER, expected);
        return new Operation.Assign(value);
    }

    private Operation flag() {
        if (!isWord("enable") && !isWord("disable")) throw invalid(Kind.FLAG, "\"enable\" or \"disable\"");
        return new Operation.Switch(isWord("enable"));
    }

    private Operation members(Kind kind, int depth) {
        String expected =
                "an object with " + (kind == Kind.SET ? "add, add_all, remove or remove_all" : "add or add_all");
        if (!in.isExpectedStartObjectToken()) throw invalid(kind, expected);
        List<MemberChange> changes = new ArrayList<>();
        for (String verb = nextVerb(depth); verb != null; verb = nextVerb(depth)) {
            boolean add = verb.equals("add") || verb.equals("add_all");
            boolean remove = kind == Kind.SET && (verb.equals("remove") || verb.equals("remove_all"));
            if (!add && !remove) throw invalid(kind, expected);
            for (Bytes member : verb.endsWith("_all") ? strings(kind) : List.of(string(kind)))
                changes.add(new MemberChange(member, add));
        }
        return new Operation.Members(changes);
    }

    private Operation map(int depth) {
        if (depth >= Operation.MAX_DEPTH) throw Errors.tooDeep();
        String expected = "{\"update\":{\"NAME_TYPE\":OPERATION},\"remove\":[\"NAME_TYPE\"]}";
        if (!in.isExpectedStartObjectToken()) throw invalid(Kind.MAP, expected);
        List<Field> removes = new ArrayList<>();
        List<FieldUpdate> updates = new ArrayList<>();
        for (String verb = nextVerb(depth); verb != null; verb = nextVerb(depth)) {
            if (verb.equals("remove")) {
                for (Bytes name : in.isExpectedStartArrayToken() ? strings(Kind.MAP) : List.of(string(Kind.MAP)))
                    removes.add(FieldNames.parse(name));
            } else if (verb.equals("update") && in.isExpectedStartObjectToken()) {
                for (String name = nextMember(); name != null; name = nextMember()) {
                    Field field = FieldNames.parse(Json.bytes(name));
                    updates.add(new FieldUpdate(field, operation(field.kind(), depth + 1)));
                }
            } else throw invalid(Kind.MAP, expected);
        }
        return new Operation.Fields(removes, updates);
    }

    /** The next member of an operation's object, passing over the context that the outermost may have. */
    private @Nullable String nextVerb(int depth) {
        String name = nextMember();
        while (depth == 0 && "context".equals(name)) {
            if (in.hasToken(JsonToken.VALUE_STRING)) context = Octets.fromBase64(in.getString(), "context");
            else if (!in.hasToken(JsonToken.VALUE_NULL))
                throw RequestException.invalid("context must be a base64 string");
            name = nextMember();
        }
        return name;
    }

    /** Moves to the value of an object's next member and gives its name, or gives null at the object's end. */
    private @Nullable String nextMember() {
        String name = in.nextName();
        if (name != null) in.nextToken();
        return name;
    }

    private List<Bytes> strings(Kind kind) {
        if (!in.isExpectedStartArrayToken()) throw invalid(kind, "an array of strings");
        List<Bytes> strings = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) strings.add(string(kind));
        return strings;
    }

    private Bytes string(Kind kind) {
        if (!in.hasToken(JsonToken.VALUE_STRING)) throw invalid(kind, "a string");
        request.countPart();
        return Json.bytes(in.getString());
    }

    private boolean isWord(String word) {
        return in.hasToken(JsonToken.VALUE_STRING) && in.getString().equals(word);
    }

    private RequestException invalid(Kind kind, String expected) {
        Bytes place = Bytes.utf8(in.streamReadContext().pathAsPointer().toString());
        return RequestException.invalid("Invalid operation on datatype '%s': expected %s%s"
                .formatted(Kinds.word(kind), expected, place.isEmpty() ? "" : " at " + place));
    }

    static Operation increment(BigInteger amount) {
        if (amount.bitLength() >= Long.SIZE)
            throw RequestException.invalid(
                    "Invalid operation on datatype 'counter': the amount does not fit in 64 bits");
        return new Operation.Increment(amount.longValue());
    }
}
