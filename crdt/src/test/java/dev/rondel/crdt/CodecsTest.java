package dev.rondel.crdt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.crdt.rows.RawRow;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CodecsTest {
    @Property(seed = "1", tries = 200)
    void primitivesRoundTrip(@ForAll long number, @ForAll byte[] array) {
        Bytes bytes = Bytes.wrap(array);
        Decoder in = new Decoder(new Encoder(0)
                .varint(number)
                .fixed64(number)
                .bytes(bytes)
                .optionalBytes(bytes)
                .optionalBytes(null)
                .text("é\0")
                .raw(bytes)
                .toBytes());
        assertThat(Arrays.asList(
                        in.varint(),
                        in.fixed64(),
                        in.bytes(),
                        in.optionalBytes(),
                        in.optionalBytes(),
                        in.text(),
                        in.rest()))
                .containsExactly(number, number, bytes, bytes, null, "é\0", bytes);
        assertThat(in.hasMore()).isFalse();
    }

    @Property(seed = "2", tries = 60)
    void valuesRoundTripAndDamageIsMalformedOrAnotherValue(@ForAll long seed) {
        Random random = new Random(seed);
        Kind kind = Operations.pick(random, List.of(Kind.MAP, Kind.MAP, Kind.SET, Kind.OBJECT, Kind.COUNTER));
        Bytes name = Operations.pick(random, Operations.NAMES);
        CausalContext context = CausalContextTest.randomContext(random);
        Operation operation =
                random.nextInt(9) == 0 ? Operations.CLEAR : Operations.random(random, kind, List.of(name));
        Replica replica = new Replica(1, kind);
        Field field = new Field(name, kind);

        check(random, context, CausalContext::encode, CausalContext::decode);
        check(
                random,
                new Update(kind, operation, random.nextBoolean() ? context : null),
                Update::encode,
                Update::decode);
        check(
                random,
                replica.update(operation, context),
                (delta, out) -> out.raw(delta.encode()),
                in -> Delta.decode(in.rest()));
        check(random, replica.summary, Summary::encode, Summary::decode);
        check(random, new Element(3, field, name), Element::encode, Element::decode);
        check(random, new RawRow(name, name), RawRow::encode, RawRow::decode);
        check(
                random,
                new Selection(List.of(field), new Selection.Named(List.of(field))),
                Selection::encode,
                Selection::decode);
        check(
                random,
                new Selection(List.of(), new Selection.Range(name, null, true, 7, name)),
                Selection::encode,
                Selection::decode);
        for (Bytes row : replica.rows.map.tailMap(Paths.firstBelow(Paths.ROOT)).values())
            check(random, Row.decode(row), (value, out) -> out.raw(value.encode()), in -> Row.decode(in.rest()));
    }

    @Test
    void aDotThatNoContextCouldHoldIsMalformed() {
        for (long counter : new long[] {0, -1, Long.MAX_VALUE}) {
            Bytes delta = new Delta(new Dot(new Actor(1, 1), counter), List.of()).encode();
            assertThatThrownBy(() -> Delta.decode(delta)).isInstanceOf(MalformedException.class);
        }
    }

    @Test
    void aPayloadTooShortForItsKindIsMalformed() {
        List<Entry> empty = List.of(new Entry(new Dot(new Actor(1, 1), 1), Bytes.EMPTY));
        assertThatThrownBy(() -> Leaves.read(Kind.COUNTER, empty)).isInstanceOf(MalformedException.class);
        assertThatThrownBy(() -> Leaves.read(Kind.REGISTER, empty)).isInstanceOf(MalformedException.class);
        assertThatThrownBy(() -> Hll.highest(new byte[64], empty)).isInstanceOf(MalformedException.class);
    }

    @Test
    void theCountOfAForgedContextDoesNotWrapAround() {
        CausalContext forged = CausalContext.EMPTY;
        for (int actor = 0; actor < 256; actor++) forged = forged.with(new Dot(new Actor(actor, 0), Dot.MAX_COUNTER));
        assertThat(forged.withoutGaps().dotCount()).isEqualTo(Dot.MAX_COUNTER);
    }

    @Test
    void aHugeCountIsMalformedBeforeAnythingIsAllocated() {
        Decoder in = new Decoder(new Encoder().varint(Integer.MAX_VALUE).toBytes());
        assertThatThrownBy(() -> CausalContext.decode(in)).isInstanceOf(MalformedException.class);
    }

    private static <T> void check(Random random, T value, BiConsumer<T, Encoder> encode, Function<Decoder, T> decode) {
        Function<T, Bytes> bytesOf = item -> {
            Encoder out = new Encoder();
            encode.accept(item, out);
            return out.toBytes();
        };
        Bytes encoded = bytesOf.apply(value);
        assertThat(decode.apply(new Decoder(encoded))).isEqualTo(value);
        Decoder cutShort = new Decoder(encoded.slice(0, random.nextInt(encoded.length())));
        assertThatThrownBy(() -> decode.apply(cutShort)).isInstanceOf(MalformedException.class);
        for (int attempt = 0; attempt < 10; attempt++) {
            byte[] damaged = encoded.toArray();
            if (attempt == 0) random.nextBytes(damaged);
            damaged[random.nextInt(Math.min(damaged.length, 100))] = (byte) random.nextInt();
            T other;
            try {
                other = decode.apply(new Decoder(Bytes.wrap(damaged)));
            } catch (MalformedException expected) {
                continue;
            }
            assertThat(decode.apply(new Decoder(bytesOf.apply(other)))).isEqualTo(other);
        }
    }
}
