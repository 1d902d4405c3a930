package dev.rondel.server.http;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.RequestException;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Content.Link;
import dev.rondel.vnode.Content.Pair;
import dev.rondel.vnode.Key;
import io.netty.handler.codec.DateFormatter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A sibling's metadata to and from headers. */
final class ObjectHeaders {
    private static final String META = "X-Riak-Meta-";
    private static final String INDEX = "X-Riak-Index-";
    private static final Pattern CHARSET = Pattern.compile(";\\s*+charset=\"?([^;\"]*+)\"?", Pattern.CASE_INSENSITIVE);
    private static final Pattern TERM_SEPARATOR = Pattern.compile(",\\s");
    private static final Pattern UP_LINK = Pattern.compile("<[^>]*+>;\\s*+rel=\"[^\"]*+\"");
    private static final Pattern KEY_LINK =
            Pattern.compile("</(?:buckets/([^/>]++)/keys|riak/([^/>]++))/([^/>]++)>;\\s*+riaktag=\"([^\"]*+)\"");

    private ObjectHeaders() {}

    static Content read(Incoming request) {
        String contentType = request.header("Content-Type");
        if (contentType == null) throw RequestException.invalid("Missing Content-Type request header");
        Matcher charset = CHARSET.matcher(contentType);
        Bytes charsetName = charset.find() ? Octets.bytes(charset.group(1).strip()) : null;
        String encoding = request.header("Content-Encoding");

        List<Link> links = new ArrayList<>();
        List<Pair> userMeta = new ArrayList<>();
        List<Pair> indexes = new ArrayList<>();
        for (Map.Entry<String, String> header : request.headers()) {
            String name = header.getKey();
            if (name.equalsIgnoreCase("Link")) readLinks(header.getValue(), links);
            else if (hasPrefix(name, META)) userMeta.add(new Pair(Octets.bytes(name), Octets.bytes(header.getValue())));
            else if (hasPrefix(name, INDEX)) {
                Bytes index = Octets.bytes(name.substring(INDEX.length()));
                for (String term : TERM_SEPARATOR.split(header.getValue(), -1))
                    indexes.add(new Pair(index, Octets.bytes(term)));
            }
        }
        return new Content(
                request.body(),
                Octets.bytes(charset.replaceFirst("").strip()),
                charsetName,
                encoding == null ? null : Octets.bytes(encoding),
                links,
                userMeta,
                indexes,
                false,
                0);
    }

    private static void readLinks(String header, List<Link> links) {
        for (String item : header.split(",", -1)) {
            Matcher link = KEY_LINK.matcher(item.strip());
            if (link.matches()) {
                String bucket = Objects.requireNonNullElse(link.group(1), link.group(2));
                links.add(new Link(unescaped(bucket), unescaped(link.group(3)), unescaped(link.group(4))));
            } else if (!item.isBlank() && !UP_LINK.matcher(item.strip()).matches()) {
                throw RequestException.invalid(
                        "Invalid Link header. Links must be of the form\n</buckets/BUCKET/keys/KEY>; riaktag=\"TAG\"");
            }
        }
    }

    private static Bytes unescaped(String segment) {
        return Octets.bytes(Octets.unescape(segment));
    }

    /** Gives each header once. Whatever bytes were stored, they stay inside a header of the object's own. */
    static void write(Content content, Key key, UrlStyle style, BiConsumer<String, String> out) {
        Bytes type = content.contentType();
        String charset = content.charset() == null ? "" : "; charset=" + value(content.charset());
        out.accept(
                "Content-Type", (type == null || type.isEmpty() ? "application/octet-stream" : value(type)) + charset);
        if (content.contentEncoding() != null) out.accept("Content-Encoding", value(content.contentEncoding()));
        if (content.deleted()) out.accept("X-Riak-Deleted", "true");

        StringJoiner links = new StringJoiner(", ");
        for (Link link : content.links()) {
            links.add("<" + style.keyPath(link.bucket(), link.key()) + ">; riaktag=\"" + Octets.escape(link.tag())
                    + "\"");
        }
        out.accept(
                "Link",
                links.add("<" + style.bucketPath(key.bucket().name()) + ">; rel=\"up\"")
                        .toString());

        if (content.userMeta().isEmpty() && content.indexes().isEmpty()) return;
        Map<String, StringJoiner> lists = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        BiConsumer<String, Bytes> add = (name, value) ->
                lists.computeIfAbsent(name, _ -> new StringJoiner(", ")).add(value(value));
        for (Pair pair : content.userMeta()) {
            String name = name(pair.key());
            add.accept(hasPrefix(name, META) ? name : META + name, pair.value());
        }
        for (Pair pair : content.indexes()) add.accept(INDEX + name(pair.key()), pair.value());
        lists.forEach((name, values) -> out.accept(name, values.toString()));
    }

    static String date(long epochSeconds) {
        return DateFormatter.format(Date.from(Instant.ofEpochSecond(epochSeconds)));
    }

    private static boolean hasPrefix(String name, String prefix) {
        return name.regionMatches(true, 0, prefix, 0, prefix.length());
    }

    private static String name(Bytes stored) {
        return escapeUnless(stored, c -> c > ' ' && c < 0x7f && "\"(),/:;<=>?@[\\]{}".indexOf(c) < 0);
    }

    private static String value(Bytes stored) {
        String value = escapeUnless(stored, c -> c >= ' ' && c != 0x7f);
        return value.startsWith(" ") ? "%20" + value.substring(1) : value;
    }

    private static String escapeUnless(Bytes stored, IntPredicate allowed) {
        StringBuilder text = new StringBuilder(stored.length());
        for (int i = 0; i < stored.length(); i++) {
            int octet = stored.at(i);
            if (allowed.test(octet)) text.append((char) octet);
            else text.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) octet));
        }
        return text.toString();
    }
}
