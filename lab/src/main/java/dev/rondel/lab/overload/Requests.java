package dev.rondel.lab.overload;

import static com.google.protobuf.ByteString.copyFromUtf8;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.rondel.pb.FrameEncoder;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbPutReq;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Requests encoded ahead of time, so that a client can send them faster than a node serves them. */
final class Requests {
    static final ByteString BUCKET = copyFromUtf8("overload");

    private static final int VALUE_BYTES = 1024;

    private Requests() {}

    /** A get and a put of 1 KiB for each of so many keys, shuffled. */
    static List<byte[]> mixed(int keys) {
        List<byte[]> frames = new ArrayList<>();
        for (int i = 0; i < keys; i++) {
            frames.add(frame(MessageCode.GET_REQ, get("k" + i)));
            frames.add(frame(MessageCode.PUT_REQ, put("k" + i, VALUE_BYTES)));
        }
        Collections.shuffle(frames, new Random(1));
        return frames;
    }

    static List<byte[]> transactionalPut() {
        RpbPutReq put =
                put("hot", VALUE_BYTES).toBuilder().setType(copyFromUtf8("txn")).build();
        return List.of(frame(MessageCode.PUT_REQ, put));
    }

    static RpbGetReq get(String key) {
        return RpbGetReq.newBuilder()
                .setBucket(BUCKET)
                .setKey(copyFromUtf8(key))
                .build();
    }

    static RpbPutReq put(String key, int bytes) {
        return RpbPutReq.newBuilder()
                .setBucket(BUCKET)
                .setKey(copyFromUtf8(key))
                .setContent(RpbContent.newBuilder().setValue(ByteString.copyFrom(new byte[bytes])))
                .build();
    }

    static byte[] frame(MessageCode code, MessageLite request) {
        ByteBuf frame = FrameEncoder.encode(UnpooledByteBufAllocator.DEFAULT, code, request);
        try {
            return ByteBufUtil.getBytes(frame);
        } finally {
            frame.release();
        }
    }
}
