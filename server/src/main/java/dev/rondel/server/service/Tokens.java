package dev.rondel.server.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.crdt.Dot;
import dev.rondel.crdt.codec.Bytes;
import java.util.random.RandomGenerator;

/** The base-62 texts that the server makes up. */
public final class Tokens {
    private static final byte[] DIGITS =
            "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz".getBytes(UTF_8);
    private static final int DIGITS_PER_LONG = 11;
    private static final int DIGITS_FOR_160_BITS = 27;
    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

    private Tokens() {}

    public static Bytes random(RandomGenerator random) {
        byte[] text = new byte[DIGITS_FOR_160_BITS];
        for (int i = 0; i < text.length; i++) text[i] = DIGITS[random.nextInt(DIGITS.length)];
        return Bytes.wrap(text);
    }

    static Bytes vtag(Dot dot) {
        return of(dot.actor().process(), dot.actor().epoch() * GOLDEN_RATIO + dot.counter());
    }

    static Bytes vtag(Bytes vclock) {
        return of(vclock.hash64());
    }

    private static Bytes of(long... numbers) {
        byte[] text = new byte[numbers.length * DIGITS_PER_LONG];
        int at = 0;
        for (long number : numbers) {
            // So that the division is signed, the lowest bit goes into the last digit, which has room.
            long rest = number >>> 1;
            for (int i = 1; i < DIGITS_PER_LONG; i++, rest /= DIGITS.length)
                text[at++] = DIGITS[(int) (rest % DIGITS.length)];
            text[at++] = DIGITS[(int) (rest << 1 | (number & 1))];
        }
        return Bytes.wrap(text);
    }
}
