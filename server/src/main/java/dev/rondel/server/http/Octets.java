package dev.rondel.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.RequestException;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.AsciiString;
import java.net.URLEncoder;
import java.util.Base64;

/** URLs and headers as strings of one character for each byte, so that any bytes pass through unchanged. */
final class Octets {
    private Octets() {}

    static Bytes bytes(String octets) {
        return Bytes.wrap(octets.getBytes(ISO_8859_1));
    }

    static String of(Bytes bytes) {
        return new String(bytes.toArray(), ISO_8859_1);
    }

    /** The form that Netty copies whole, where it writes a string a character at a time. */
    static AsciiString ascii(String octets) {
        return new AsciiString(octets.getBytes(ISO_8859_1), false);
    }

    static String escape(Bytes segment) {
        return URLEncoder.encode(of(segment), ISO_8859_1);
    }

    static String unescape(String segment) {
        try {
            return QueryStringDecoder.decodeComponent(segment, ISO_8859_1);
        } catch (IllegalArgumentException e) {
            throw RequestException.invalid("Malformed percent-encoding in '%s'".formatted(bytes(segment)));
        }
    }

    static String base64(Bytes bytes) {
        return Base64.getEncoder().encodeToString(bytes.toArray());
    }

    static String base64ForUrl(Bytes bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toArray());
    }

    /** Reads either alphabet. A space is a plus sign that was put into a URL unescaped. */
    static Bytes fromBase64(String text, String what) {
        try {
            return Bytes.wrap(Base64.getDecoder()
                    .decode(text.replace(' ', '+').replace('-', '+').replace('_', '/')));
        } catch (IllegalArgumentException e) {
            throw RequestException.invalid(what + " is not base64");
        }
    }
}
