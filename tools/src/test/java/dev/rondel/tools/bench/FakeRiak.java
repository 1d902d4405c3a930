package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import dev.rondel.pb.DtFetchReq;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.Frame;
import dev.rondel.pb.FrameDecoder;
import dev.rondel.pb.FrameEncoder;
import dev.rondel.pb.MapField;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbErrorResp;
import dev.rondel.pb.RpbGetBucketResp;
import dev.rondel.pb.RpbGetBucketTypeReq;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbPutReq;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** One node in memory that misbehaves on every tenth write. */
@SuppressWarnings("FutureReturnValueIgnored")
final class FakeRiak implements AutoCloseable {
    enum Fault {
        NONE,
        ACKNOWLEDGE_AND_DROP,
        APPLY_TWICE,
        APPLY_AND_HANG_UP,
        REFUSE
    }

    private static final Map<String, String> DATATYPES =
            Map.of("plain", "", "counters", "counter", "sets", "set", "maps", "map");

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final Map<ByteString, SortedMap<Integer, RpbContent>> objects = new HashMap<>();
    private final Map<ByteString, List<DtOp>> updates = new HashMap<>();
    private final Fault fault;
    private final Channel listener;
    private int writes;

    FakeRiak(Fault fault) {
        this.fault = fault;
        this.listener = new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new FrameDecoder(1 << 20), new SimpleChannelInboundHandler<Frame>() {
                            @Override
                            protected void channelRead0(ChannelHandlerContext context, Frame frame) throws Exception {
                                if (channel.isOpen()) serve(channel, frame);
                            }
                        });
                    }
                })
                .bind("127.0.0.1", 0)
                .syncUninterruptibly()
                .channel();
    }

    String address() {
        return "127.0.0.1:" + ((InetSocketAddress) listener.localAddress()).getPort();
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private void serve(Channel client, Frame frame) throws InvalidProtocolBufferException {
        switch (MessageCode.of(frame.code())) {
            case GET_BUCKET_TYPE_REQ -> {
                String datatype = DATATYPES.get(
                        frame.parse(RpbGetBucketTypeReq.parser()).getType().toStringUtf8());
                if (datatype == null) refuse(client, "Invalid bucket type");
                else
                    reply(
                            client,
                            MessageCode.GET_BUCKET_RESP,
                            RpbGetBucketResp.newBuilder()
                                    .setProps(
                                            RpbBucketProps.newBuilder().setDatatype(ByteString.copyFromUtf8(datatype)))
                                    .build());
            }
            case GET_REQ ->
                reply(
                        client,
                        MessageCode.GET_RESP,
                        RpbGetResp.newBuilder()
                                .addAllContent(
                                        siblings(frame.parse(RpbGetReq.parser()).getKey())
                                                .values())
                                .setVclock(ByteString.copyFromUtf8(Integer.toString(writes)))
                                .build());
            case PUT_REQ -> {
                RpbPutReq put = frame.parse(RpbPutReq.parser());
                write(client, MessageCode.PUT_RESP, () -> {
                    var siblings = siblings(put.getKey());
                    if (put.hasVclock())
                        siblings.headMap(Integer.parseInt(put.getVclock().toStringUtf8()) + 1)
                                .clear();
                    siblings.put(writes, put.getContent());
                });
            }
            case DT_FETCH_REQ ->
                reply(
                        client,
                        MessageCode.DT_FETCH_RESP,
                        DtFetchResp.newBuilder()
                                .setType(DtFetchResp.DataType.MAP)
                                .setValue(fold(frame.parse(DtFetchReq.parser()).getKey()))
                                .build());
            case DT_UPDATE_REQ -> {
                DtUpdateReq update = frame.parse(DtUpdateReq.parser());
                write(
                        client,
                        MessageCode.DT_UPDATE_RESP,
                        () -> updates.computeIfAbsent(update.getKey(), key -> new ArrayList<>())
                                .add(update.getOp()));
            }
            default -> refuse(client, "Unknown message code");
        }
    }

    private void write(Channel client, MessageCode acknowledgement, Runnable apply) {
        Fault now = ++writes % 10 == 0 ? fault : Fault.NONE;
        if (now != Fault.ACKNOWLEDGE_AND_DROP && now != Fault.REFUSE) apply.run();
        if (now == Fault.APPLY_TWICE) apply.run();
        if (now == Fault.APPLY_AND_HANG_UP) client.close();
        else if (now == Fault.REFUSE) refuse(client, "overload");
        else reply(client, acknowledgement, null);
    }

    private SortedMap<Integer, RpbContent> siblings(ByteString key) {
        return objects.computeIfAbsent(key, absent -> new TreeMap<>());
    }

    private DtValue fold(ByteString key) {
        DtValue.Builder value = DtValue.newBuilder();
        Map<MapField, Long> fields = new HashMap<>();
        for (DtOp op : updates.getOrDefault(key, List.of())) {
            value.setCounterValue(value.getCounterValue() + op.getCounterOp().getIncrement());
            value.addAllSetValue(op.getSetOp().getAddsList());
            op.getMapOp()
                    .getUpdatesList()
                    .forEach(update -> fields.merge(
                            update.getField(), update.getCounterOp().getIncrement(), Long::sum));
        }
        fields.forEach(
                (field, count) -> value.addMapValueBuilder().setField(field).setCounterValue(count));
        return value.build();
    }

    private static void refuse(Channel client, String message) {
        reply(
                client,
                MessageCode.ERROR_RESP,
                RpbErrorResp.newBuilder()
                        .setErrmsg(ByteString.copyFromUtf8(message))
                        .setErrcode(0)
                        .build());
    }

    private static void reply(Channel client, MessageCode code, MessageLite body) {
        client.writeAndFlush(FrameEncoder.encode(client.alloc(), code, body));
    }
}
