package dev.rondel.server.http;

import static dev.rondel.server.service.RequestException.invalid;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rondel.config.Quorum;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.Limits;
import dev.rondel.server.service.Options;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.TransactionService;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A whole request. Its path, parameters and headers are {@link Octets}. */
final class Incoming {
    /** A request through a proxy names the scheme and host too. */
    private static final Pattern PROXIED = Pattern.compile("^https?://[^/]*+/");

    private final HttpRequest head;
    private final Bytes body;
    private final Delivery delivery;
    private final List<String> path = new ArrayList<>();
    private final Map<String, List<String>> parameters;
    private long parts;

    Incoming(HttpRequest head, Bytes body, Delivery delivery) {
        this.head = head;
        this.body = body;
        this.delivery = delivery;
        QueryStringDecoder target = new QueryStringDecoder(head.uri(), ISO_8859_1, true, Integer.MAX_VALUE, true);
        try {
            this.parameters = target.parameters();
        } catch (IllegalArgumentException e) {
            throw invalid("Malformed percent-encoding in the query");
        }
        String rooted = target.rawPath();
        rooted = rooted.startsWith("/")
                ? rooted.substring(1)
                : PROXIED.matcher(rooted).replaceFirst("");
        if (!rooted.isEmpty()) for (String segment : rooted.split("/", 0)) path.add(Octets.unescape(segment));
    }

    /** HEAD counts as GET. */
    String method() {
        return delivery.headOnly() ? "GET" : head.method().name();
    }

    List<String> path() {
        return path;
    }

    HttpHeaders headers() {
        return head.headers();
    }

    @Nullable
    String header(String name) {
        return head.headers().get(name);
    }

    Bytes body() {
        return body;
    }

    Delivery delivery() {
        return delivery;
    }

    /** Counts one more thing decoded from the body. */
    void countPart() {
        if (++parts > Limits.MAX_PARTS) throw Errors.tooManyParts();
    }

    /** About the memory that this holds, with what was decoded from it. */
    long bytes() {
        return bytesOf(head) + body.length() + (parts + path.size() + parameters.size()) * Limits.PART_BYTES;
    }

    static long bytesOf(HttpRequest head) {
        long bytes = head.uri().length();
        for (Map.Entry<String, String> header : head.headers())
            bytes += header.getKey().length() + header.getValue().length() + Limits.PART_BYTES;
        return bytes;
    }

    Response respond(HttpResponseStatus status) {
        return new Response(delivery, status);
    }

    Response notFound() {
        return respond(HttpResponseStatus.NOT_FOUND).text("not found\n");
    }

    List<String> parameters(String name) {
        return parameters.getOrDefault(name, List.of());
    }

    @Nullable
    String parameter(String name) {
        List<String> values = parameters(name);
        if (values.isEmpty()) return null;
        if (values.stream().distinct().count() > 1) throw invalid(name + " query parameter is given more than once");
        return values.getFirst();
    }

    @Nullable
    Bytes bytes(String name) {
        String value = parameter(name);
        return value == null ? null : Octets.bytes(value);
    }

    @Nullable
    Bytes base64(String name) {
        String value = parameter(name);
        return value == null ? null : Octets.fromBase64(value, name + " query parameter");
    }

    @Nullable
    Long number(String name) {
        String value = parameter(name);
        if (value == null) return null;
        if (!value.matches("\\d{1,15}")) throw invalid(name + " query parameter must be a whole number, not negative");
        return Long.valueOf(value);
    }

    @Nullable
    Long time(String name) {
        return time(name, parameter(name));
    }

    static @Nullable Long time(String name, @Nullable String text) {
        if (text == null) return null;
        if (text.matches("\\d{19,}")) throw invalid(name + " is too far ahead; times are microseconds since 1970");
        if (!text.matches("\\d+")) throw notATime(name);
        return Long.valueOf(text);
    }

    static RequestException notATime(String name) {
        return invalid(name + " must be a whole number of microseconds since 1970");
    }

    /** The constant that the word names, in any case. */
    static <E extends Enum<E>> E choice(String name, String word, E[] choices) {
        for (E choice : choices) {
            if (choice.name().equalsIgnoreCase(word)) return choice;
        }
        throw invalid(name + " must be one of " + Arrays.toString(choices).toLowerCase(Locale.ROOT));
    }

    boolean isOn(String name) {
        return Boolean.TRUE.equals(flag(name));
    }

    @Nullable
    Boolean flag(String name) {
        String value = unlessDefault(name);
        if (value == null) return null;
        if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false"))
            throw invalid(name + " query parameter must be true or false");
        return Boolean.valueOf(value);
    }

    Options options() {
        Options options = new Options();
        options.r = quorum("r");
        options.pr = quorum("pr");
        options.w = quorum("w");
        options.dw = quorum("dw");
        options.pw = quorum("pw");
        options.rw = quorum("rw");
        options.nodeConfirms = quorum("node_confirms");
        options.basicQuorum = flag("basic_quorum");
        options.notfoundOk = flag("notfound_ok");
        options.at = TransactionService.moment(time("at"), parameter("dataset"));
        options.returnContext = isOn("return_context");
        options.atLeast = base64("at_least");
        options.timeoutMillis = Objects.requireNonNullElse(number("timeout"), 0L);
        return options;
    }

    private @Nullable Quorum quorum(String name) {
        String value = unlessDefault(name);
        if (value == null) return null;
        Quorum quorum = Quorum.parse(value);
        if (quorum != null) return quorum;
        throw invalid(
                name + " query parameter must be an integer or one of the following words: 'one', 'quorum' or 'all'");
    }

    private @Nullable String unlessDefault(String name) {
        String value = parameter(name);
        return "default".equalsIgnoreCase(value) ? null : value;
    }
}
