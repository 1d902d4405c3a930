package dev.rondel.server.http;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.security.Need;
import dev.rondel.server.service.DataTypeService;
import dev.rondel.server.service.DataTypeService.Update;
import dev.rondel.server.service.Kinds;
import dev.rondel.server.service.Options;
import dev.rondel.server.service.Query;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.Value;
import dev.rondel.server.service.shell.Work;
import dev.rondel.vnode.Key;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;

/** {@code datatypes/KEY}, and {@code counters/KEY} for legacy counters. */
final class DataTypeResource {
    private static final int LONGEST_AMOUNT = 100;

    private final DataTypeService dataTypes;

    DataTypeResource(Service service) {
        this.dataTypes = service.dataTypes();
    }

    Work read(Incoming request, Key key) {
        Options options = request.options();
        Query query = new Query(
                fields(request, "path"),
                fields(request, "field"),
                request.parameters("member").stream().map(Octets::bytes).toList(),
                request.bytes("start"),
                request.bytes("end"),
                request.isOn("reverse"),
                request.number("max_results"),
                request.base64("continuation"),
                request.isOn("count"),
                request.isOn("context_only"));
        boolean includeContext = includesContext(request);
        query.checkContextWanted(includeContext);
        return Work.reading(
                key,
                () -> dataTypes.read(key, query, options).thenApply(value -> {
                    String type = "{\"type\":\"" + Kinds.word(value.kind()) + "\",";
                    if (!value.found())
                        return request.respond(HttpResponseStatus.NOT_FOUND)
                                .json(Bytes.utf8(type + "\"error\":\"notfound\"}"));
                    Response ok = request.respond(HttpResponseStatus.OK);
                    if (query.count()) return ok.json(Bytes.utf8("{\"count\":" + value.count() + "}"));
                    if (query.contextOnly())
                        return ok.json(Bytes.utf8(type + contextMember(requireNonNull(value.context())) + "}"));
                    boolean showsContext =
                            includeContext && (Kinds.hasContext(value.kind()) || !query.equals(Query.WHOLE));
                    return ValueStream.answer(ok, request.delivery(), value, showsContext ? value.context() : null);
                }));
    }

    private static List<Field> fields(Incoming request, String parameter) {
        return request.parameters(parameter).stream()
                .map(name -> FieldNames.parse(Octets.bytes(name)))
                .toList();
    }

    /** @param created whether the server made the key */
    Work update(Incoming request, Key key, boolean created) {
        String contentType = Objects.requireNonNullElse(request.header("Content-Type"), "");
        if (!contentType.split(";", 2)[0].strip().equalsIgnoreCase(Response.JSON)) {
            return Work.answering(
                    Need.LOGIN,
                    request.respond(HttpResponseStatus.NOT_ACCEPTABLE).text("Content-Type must be application/json\n"));
        }
        Options options = request.options();
        boolean includeContext = includesContext(request);
        boolean returnContext = options.returnContext;
        Update update = OperationReader.read(request, dataTypes.kindToUpdate(key), request.isOn("returnbody"));
        HttpResponseStatus status =
                update.returnBody() || returnContext ? HttpResponseStatus.OK : HttpResponseStatus.NO_CONTENT;
        return Work.updating(
                key,
                dataTypes.commutes(key, update),
                () -> dataTypes.update(key, update, options).thenApply(updated -> {
                    Response response = created
                            ? request.respond(HttpResponseStatus.CREATED)
                                    .header("Location", UrlStyle.TYPES.location(key))
                            : request.respond(status);
                    Value value = updated.value();
                    if (value == null)
                        return returnContext
                                ? response.json(Bytes.utf8("{" + contextMember(updated.context()) + "}"))
                                : response;
                    boolean showsContext = returnContext || (includeContext && Kinds.hasContext(value.kind()));
                    return ValueStream.answer(
                            response, request.delivery(), value, showsContext ? updated.context() : null);
                }));
    }

    private static boolean includesContext(Incoming request) {
        return Objects.requireNonNullElse(request.flag("include_context"), true);
    }

    private static String contextMember(Bytes context) {
        return "\"context\":\"" + Octets.base64(context) + "\"";
    }

    static Work redirectToCounter(Incoming request, Key key) {
        return Work.answering(
                Need.LOGIN,
                request.respond(HttpResponseStatus.MOVED_PERMANENTLY)
                        .header(
                                "Location",
                                UrlStyle.BUCKETS.bucketPath(key.bucket().name()) + "/counters/"
                                        + Octets.escape(key.name()))
                        .text("Counters in the default bucket-type should use the legacy URL\n"));
    }

    Work readCounter(Incoming request, Key key) {
        Options options = request.options();
        return Work.reading(
                key,
                () -> dataTypes
                        .read(key, Query.WHOLE, options)
                        .thenApply(value -> value.found() ? showCounter(request, value) : request.notFound()));
    }

    Work updateCounter(Incoming request, Key key) {
        Options options = request.options();
        String amount = request.body().length() > LONGEST_AMOUNT
                ? ""
                : request.body().toUtf8().replace("\ufeff", "").strip();
        if (!amount.matches("[-+]?\\d+"))
            throw RequestException.invalid("The body must be the amount to add, as a decimal integer");
        Update update = new Update(
                Kind.COUNTER, OperationReader.increment(new BigInteger(amount)), null, request.isOn("returnvalue"));
        return Work.updating(
                key,
                dataTypes.commutes(key, update),
                () -> dataTypes.update(key, update, options).thenApply(updated -> {
                    Value value = updated.value();
                    return value == null ? request.respond(HttpResponseStatus.NO_CONTENT) : showCounter(request, value);
                }));
    }

    private static Response showCounter(Incoming request, Value value) {
        return request.respond(HttpResponseStatus.OK).text(value.number().toString());
    }
}
