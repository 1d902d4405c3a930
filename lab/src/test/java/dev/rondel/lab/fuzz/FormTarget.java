package dev.rondel.lab.fuzz;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.call.Question;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * One form that nodes send or store. It is refused as malformed, or else what it encodes to decodes to the same again.
 * A request is followed by its answer. Most forms are private to their packages, hence the reflection.
 */
record FormTarget(Class<?> type, Method decoder, Method encoder) implements Target {
    /** Each is a class, its static decoder, and the encoder of what that returns. Those nested in these come along. */
    private static final String FORMS = """
            ring.shell.Hello decode encode
            ring.Control decode encode
            ring.Change decode encode
            vnode.protocol.Request decode encode
            vnode.shard.ShardRequest decode encode
            vnode.reap.ReapRequest decode encode
            vnode.query.Inquiry decode encode
            vnode.Failure decode encode
            vnode.Content decode encode
            vnode.local.Header decode encode
            vnode.protocol.Scrub$Status decode encode
            crdt.Delta decode encode
            crdt.Row decode encode
            txn.protocol.Ask decode encode
            txn.protocol.Lock of value
            txn.protocol.Standing$Mark decode toBytes
            txn.Dataset decode encode
            server.backup.Step decode encode
            server.backup.Survey decode encode
            server.backup.Outline decode encode
            server.backup.Page decode encode
            server.backup.Piece decode encode
            server.security.Policy decode encode
            """;

    private static final int SEEDS_PER_KIND = 3;

    /** Zeroes read as the empty answer of any request. */
    private static final Bytes ZEROES = Bytes.wrap(new byte[64]);

    static List<FormTarget> all() {
        return FORMS.lines()
                .map(line -> line.split(" "))
                .map(words -> of(words[0], words[1], words[2]))
                .toList();
    }

    private static FormTarget of(String name, String decode, String encode) {
        try {
            Class<?> type = Class.forName("dev.rondel." + name);
            Method decoder =
                    method(Stream.of(type.getDeclaredMethods()).filter(each -> each.getParameterCount() == 1), decode);
            Class<?> result = decoder.getReturnType();
            return new FormTarget(
                    type,
                    decoder,
                    method(
                            Stream.concat(Stream.of(result.getDeclaredMethods()), Stream.of(result.getMethods())),
                            encode));
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    private static Method method(Stream<Method> methods, String name) {
        Method found =
                methods.filter(each -> each.getName().equals(name)).findFirst().orElseThrow();
        found.setAccessible(true);
        return found;
    }

    @Override
    public List<Bytes> seeds() {
        Specimens specimens = new Specimens();
        List<Bytes> seeds = new ArrayList<>();
        List<Class<?>> kinds = Stream.concat(Stream.of(type), Stream.of(type.getDeclaredClasses()))
                .filter(kind -> decoder.getReturnType().isAssignableFrom(kind) && !kind.isInterface())
                .sorted(Comparator.comparing(Class::getName))
                .toList();
        for (Class<?> kind : kinds) {
            for (int i = 0; i < SEEDS_PER_KIND; i++) {
                Object value = specimens.of(kind);
                Bytes seed = encode(value);
                try {
                    assertSame(seed, encode(decode(seed)));
                } catch (MalformedException breaksARule) {
                    continue;
                }
                Encoder out = new Encoder().bytes(seed);
                seeds.add(
                        value instanceof Question<?, ?> question
                                ? out.raw(again(question.answer(), ZEROES)).toBytes()
                                : out.toBytes());
            }
        }
        return seeds;
    }

    @Override
    public boolean accepts(Bytes input) {
        Object value;
        Bytes answer = null;
        try {
            Decoder in = new Decoder(input);
            // The length is only a guide, so that a mutation need not mend it.
            int length = in.smallVarint();
            Bytes rest = in.rest();
            value = decode(rest);
            if (value instanceof Question<?, ?> question && length <= rest.length())
                answer = again(question.answer(), rest.from(length).concat(ZEROES));
        } catch (MalformedException refused) {
            return false;
        }
        Bytes encoded = encode(value);
        assertSame(encoded, encode(decode(encoded)));
        if (answer != null) assertSame(answer, again(((Question<?, ?>) value).answer(), answer));
        return true;
    }

    private static <R> Bytes again(Codec<R> codec, Bytes encoded) {
        Encoder out = new Encoder();
        codec.encoder().accept(codec.decoder().apply(new Decoder(encoded)), out);
        return out.toBytes();
    }

    private void assertSame(Bytes written, Bytes rewritten) {
        if (!written.equals(rewritten))
            throw new AssertionError("%s: %s came back as %s".formatted(type, written, rewritten));
    }

    private Object decode(Bytes bytes) {
        return invoke(decoder, null, decoder.getParameterTypes()[0] == Bytes.class ? bytes : new Decoder(bytes));
    }

    private Bytes encode(Object value) {
        if (encoder.getParameterCount() == 0) return (Bytes) invoke(encoder, value);
        Encoder out = new Encoder();
        invoke(encoder, value, out);
        return out.toBytes();
    }

    private static Object invoke(Method method, Object receiver, Object... arguments) {
        try {
            return method.invoke(receiver, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof RuntimeException thrown) throw thrown;
            throw new AssertionError(e.getCause());
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }
}
