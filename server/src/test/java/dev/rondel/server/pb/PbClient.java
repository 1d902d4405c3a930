package dev.rondel.server.pb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import com.google.protobuf.TextFormat;
import dev.rondel.pb.DtFetchReq;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtQueryResp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtUpdateResp;
import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.Frame;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbDelReq;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.RpbPutResp;
import dev.rondel.server.service.Served;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A client that takes its requests in protobuf's text format, and can pipeline them or send any bytes at all. */
public final class PbClient implements AutoCloseable {
    final Socket socket;
    final DataInputStream in;

    public PbClient(Served node) throws IOException {
        socket = node.pbSocket();
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    /** The message of the error that the call must get. */
    static String errorOf(ThrowingCallable call) {
        ErrorReplyException error = catchThrowableOfType(ErrorReplyException.class, call);
        assertThat(error).as("an error reply").isNotNull();
        return error.getMessage();
    }

    static String quoted(ByteString bytes) {
        return "'" + TextFormat.escapeBytes(bytes) + "'";
    }

    static String text(Message message) {
        return TextFormat.printer()
                .emittingSingleLine(true)
                .printToString(message)
                .strip()
                .replace('"', '\'');
    }

    static <M extends Message> M parse(Class<M> type, String text) throws IOException {
        return TextFormat.parse(text, type);
    }

    void send(int code, byte[] body) throws IOException {
        socket.getOutputStream()
                .write(ByteBuffer.allocate(body.length + 5)
                        .putInt(body.length + 1)
                        .put((byte) code)
                        .put(body)
                        .array());
    }

    void send(int code, Message body) throws IOException {
        send(code, body.toByteArray());
    }

    Frame receive(int code) throws IOException {
        byte[] body = new byte[in.readInt() - 1];
        int got = in.readUnsignedByte();
        in.readFully(body);
        return new Frame(got, ByteString.copyFrom(body)).expect(MessageCode.of(code));
    }

    /** Sends a request and gives the reply, whose code must be the next one. */
    <M> M call(int code, Message request, Parser<M> reply) throws IOException {
        send(code, request);
        return receive(code + 1).parse(reply);
    }

    void ping() throws IOException {
        send(1, new byte[0]);
        assertThat(receive(2).body()).isEmpty();
    }

    public RpbGetResp get(String request) throws IOException {
        return call(9, parse(RpbGetReq.class, request), RpbGetResp.parser());
    }

    public RpbPutResp put(String request) throws IOException {
        return call(11, parse(RpbPutReq.class, request), RpbPutResp.parser());
    }

    void delete(String request) throws IOException {
        send(13, parse(RpbDelReq.class, request));
        receive(14);
    }

    public DtFetchResp fetch(String request) throws IOException {
        return call(80, parse(DtFetchReq.class, request), DtFetchResp.parser());
    }

    public DtUpdateResp update(String request) throws IOException {
        return call(82, parse(DtUpdateReq.class, request), DtUpdateResp.parser());
    }

    DtQueryResp query(String request) throws IOException {
        return call(142, parse(DtQueryReq.class, request), DtQueryResp.parser());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
