package dev.rondel.pb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramingTest {
    static final int LIMIT = 1000;

    @Property(seed = "1", tries = 200)
    void framesSurviveBeingCutAnywhere(
            @ForAll @Size(max = 8) List<@Size(max = LIMIT - 1) byte[]> bodies,
            @ForAll @IntRange(min = 1, max = 300) int cut) {
        ByteBuf wire = Unpooled.buffer();
        bodies.forEach(body -> wire.writeInt(body.length + 1).writeByte(200).writeBytes(body));
        EmbeddedChannel channel = new EmbeddedChannel(new FrameDecoder(LIMIT));

        while (wire.isReadable()) channel.writeInbound(wire.readRetainedSlice(Math.min(cut, wire.readableBytes())));

        assertThat(channel.inboundMessages())
                .containsExactlyElementsOf(bodies.stream()
                        .map(body -> new Frame(200, ByteString.copyFrom(body)))
                        .toList());
        assertThat(wire.refCnt()).as("every piece is released").isOne();
    }

    @Test
    void acceptsAFrameOfExactlyTheLimit() {
        EmbeddedChannel channel = new EmbeddedChannel(new FrameDecoder(LIMIT));
        channel.writeInbound(Unpooled.buffer().writeInt(LIMIT).writeZero(LIMIT));

        assertThat(channel.<Frame>readInbound().body().size()).isEqualTo(LIMIT - 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, LIMIT + 1, Integer.MIN_VALUE, -1})
    void refusesABadLengthAtOnceAndDropsWhatFollows(int length) {
        EmbeddedChannel channel = new EmbeddedChannel(new FrameDecoder(LIMIT));

        assertThatThrownBy(() -> channel.writeInbound(
                        Unpooled.buffer().writeInt(1).writeByte(1).writeInt(length)))
                .isInstanceOfSatisfying(
                        FrameLengthException.class,
                        e -> assertThat(e.length()).isEqualTo(Integer.toUnsignedLong(length)));
        channel.writeInbound(Unpooled.buffer().writeInt(1).writeByte(7));

        assertThat(channel.inboundMessages()).containsExactly(new Frame(1, ByteString.EMPTY));
    }

    @Test
    void encodesTheBytesThatRiakClientsExpect() {
        var error = RpbErrorResp.newBuilder()
                .setErrmsg(ByteString.copyFromUtf8("no"))
                .setErrcode(0)
                .build();

        assertThat(hex(FrameEncoder.encode(ByteBufAllocator.DEFAULT, MessageCode.ERROR_RESP, error)))
                .isEqualTo("00000007" + "00" + "0a026e6f" + "1000");
        assertThat(hex(FrameEncoder.encode(ByteBufAllocator.DEFAULT, MessageCode.PING_RESP, null)))
                .isEqualTo("0000000102");
    }

    @Test
    void refusesABodyThatLacksARequiredField() {
        assertThatThrownBy(() -> new Frame(9, ByteString.fromHex("0a0162")).parse(RpbGetReq.parser()))
                .isInstanceOf(InvalidProtocolBufferException.class)
                .hasMessageContaining("key");
    }

    private static String hex(ByteBuf frame) {
        String hex = ByteBufUtil.hexDump(frame);
        frame.release();
        return hex;
    }
}
