package dev.rondel.server.security;

import dev.rondel.config.Words;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.Comparator;
import java.util.Locale;

/** How a user, or {@link Policy#ALL}, must log in from a network. */
public record Source(String user, Network network, Method method) {
    public enum Method {
        TRUST,
        PASSWORD,
        CERTIFICATE;

        public static Method parse(String word) {
            for (Method method : values()) {
                if (method.toString().equals(word)) return method;
            }
            throw new IllegalArgumentException(
                    "'%s' is not a method; use trust, password or certificate".formatted(Words.shown(word)));
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Of the sources that match, the greatest decides: the narrowest network, and then one that names the user. */
    static final Comparator<Source> PRECEDENCE = Comparator.<Source>comparingInt(source -> source.network.prefix())
            .thenComparing(source -> !source.user.equals(Policy.ALL));

    static Source decode(Decoder in) {
        return new Source(in.text(), Network.parse(in.text()), Method.parse(in.text()));
    }

    void encode(Encoder out) {
        out.text(user).text(network.toString()).text(method.toString());
    }
}
