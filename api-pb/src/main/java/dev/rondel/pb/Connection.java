package dev.rondel.pb;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.UnsafeByteOperations;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection to one node, for one thread at a time. It never resends a request.
 *
 * <p>A call that the server refuses throws {@link ErrorReplyException} and leaves the connection usable. Any other
 * failure to get a reply closes it, because a late reply would be taken for the next call's.
 */
public final class Connection implements Closeable {
    /** Above any reply, and below the first four bytes of "HTTP", which a wrong port would send. */
    private static final int MAX_REPLY_LENGTH = 1 << 30;

    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;

    /** {@code streams} is the socket or TLS over it. Only the socket is closed, as TLS would wait for a stuck writer. */
    private Connection(Socket socket, Socket streams) throws IOException {
        this.socket = socket;
        this.in = new DataInputStream(new BufferedInputStream(streams.getInputStream()));
        this.out = new DataOutputStream(new BufferedOutputStream(streams.getOutputStream()));
    }

    /** Connects. {@code timeout} bounds that and each later wait for the server; zero means no bound. */
    public static Connection open(InetSocketAddress node, Duration timeout) throws IOException {
        int millis = Math.toIntExact(timeout.toMillis());
        Socket socket = new Socket();
        try {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(millis);
            socket.connect(node, millis);
            return new Connection(socket, socket);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Connects and, unless {@code login} is null, starts TLS and logs in. A refusal is an {@link ErrorReplyException}. */
    public static Connection open(InetSocketAddress node, Duration timeout, @Nullable Login login) throws IOException {
        Connection plain = open(node, timeout);
        if (login == null) return plain;
        try {
            plain.call(MessageCode.START_TLS, null, MessageCode.START_TLS);
            Connection secured = new Connection(plain.socket, login.secure(plain.socket, node));
            secured.call(MessageCode.AUTH_REQ, login.request(), MessageCode.AUTH_RESP);
            return secured;
        } catch (IOException e) {
            plain.close();
            throw e;
        }
    }

    public void ping() throws IOException {
        call(MessageCode.PING_REQ, null, MessageCode.PING_RESP);
    }

    public RpbGetServerInfoResp serverInfo() throws IOException {
        return call(MessageCode.GET_SERVER_INFO_REQ, null, MessageCode.GET_SERVER_INFO_RESP)
                .parse(RpbGetServerInfoResp.parser());
    }

    public ByteString clientId() throws IOException {
        return call(MessageCode.GET_CLIENT_ID_REQ, null, MessageCode.GET_CLIENT_ID_RESP)
                .parse(RpbGetClientIdResp.parser())
                .getClientId();
    }

    public void setClientId(ByteString id) throws IOException {
        var request = RpbSetClientIdReq.newBuilder().setClientId(id).build();
        call(MessageCode.SET_CLIENT_ID_REQ, request, MessageCode.SET_CLIENT_ID_RESP);
    }

    public RpbGetResp get(RpbGetReq request) throws IOException {
        return call(MessageCode.GET_REQ, request, MessageCode.GET_RESP).parse(RpbGetResp.parser());
    }

    public RpbPutResp put(RpbPutReq request) throws IOException {
        return call(MessageCode.PUT_REQ, request, MessageCode.PUT_RESP).parse(RpbPutResp.parser());
    }

    public void delete(RpbDelReq request) throws IOException {
        call(MessageCode.DEL_REQ, request, MessageCode.DEL_RESP);
    }

    public RpbGetBucketKeyPreflistResp preflist(RpbGetBucketKeyPreflistReq request) throws IOException {
        return call(MessageCode.GET_PREFLIST_REQ, request, MessageCode.GET_PREFLIST_RESP)
                .parse(RpbGetBucketKeyPreflistResp.parser());
    }

    public RpbBucketProps bucketProps(RpbGetBucketReq request) throws IOException {
        return props(MessageCode.GET_BUCKET_REQ, request);
    }

    public void setBucketProps(RpbSetBucketReq request) throws IOException {
        call(MessageCode.SET_BUCKET_REQ, request, MessageCode.SET_BUCKET_RESP);
    }

    public void resetBucketProps(RpbResetBucketReq request) throws IOException {
        call(MessageCode.RESET_BUCKET_REQ, request, MessageCode.RESET_BUCKET_RESP);
    }

    public RpbBucketProps typeProps(RpbGetBucketTypeReq request) throws IOException {
        return props(MessageCode.GET_BUCKET_TYPE_REQ, request);
    }

    public void setTypeProps(RpbSetBucketTypeReq request) throws IOException {
        call(MessageCode.SET_BUCKET_TYPE_REQ, request, MessageCode.SET_BUCKET_RESP);
    }

    public RpbCounterGetResp getCounter(RpbCounterGetReq request) throws IOException {
        return call(MessageCode.COUNTER_GET_REQ, request, MessageCode.COUNTER_GET_RESP)
                .parse(RpbCounterGetResp.parser());
    }

    public RpbCounterUpdateResp updateCounter(RpbCounterUpdateReq request) throws IOException {
        return call(MessageCode.COUNTER_UPDATE_REQ, request, MessageCode.COUNTER_UPDATE_RESP)
                .parse(RpbCounterUpdateResp.parser());
    }

    public DtFetchResp fetch(DtFetchReq request) throws IOException {
        return call(MessageCode.DT_FETCH_REQ, request, MessageCode.DT_FETCH_RESP)
                .parse(DtFetchResp.parser());
    }

    public DtUpdateResp update(DtUpdateReq request) throws IOException {
        return call(MessageCode.DT_UPDATE_REQ, request, MessageCode.DT_UPDATE_RESP)
                .parse(DtUpdateResp.parser());
    }

    /** Reads part of a data type. */
    public DtQueryResp query(DtQueryReq request) throws IOException {
        return call(MessageCode.DT_QUERY_REQ, request, MessageCode.DT_QUERY_RESP)
                .parse(DtQueryResp.parser());
    }

    /** Reads transactional keys from one snapshot. */
    public TxnReadResp read(TxnReadReq request) throws IOException {
        return call(MessageCode.TXN_READ_REQ, request, MessageCode.TXN_READ_RESP)
                .parse(TxnReadResp.parser());
    }

    /** Runs a transaction. An abort is an outcome, not an error. */
    public TxnOutcomeResp write(TxnWriteReq request) throws IOException {
        return call(MessageCode.TXN_WRITE_REQ, request, MessageCode.TXN_WRITE_RESP)
                .parse(TxnOutcomeResp.parser());
    }

    /** Tells a transaction's outcome, and aborts it if it is undecided. */
    public TxnOutcomeResp status(TxnStatusReq request) throws IOException {
        return call(MessageCode.TXN_STATUS_REQ, request, MessageCode.TXN_STATUS_RESP)
                .parse(TxnOutcomeResp.parser());
    }

    /** Reads one page of a transactional bucket's versions. */
    public TxnScanResp scan(TxnScanReq request) throws IOException {
        return call(MessageCode.TXN_SCAN_REQ, request, MessageCode.TXN_SCAN_RESP)
                .parse(TxnScanResp.parser());
    }

    /** Runs the command made of the words that follow {@code rondel admin}. */
    public AdminResp admin(List<String> words) throws IOException {
        return admin(AdminReq.newBuilder().addAllWords(words).build());
    }

    /** Runs one step of a backup, restore or repair. */
    public AdminResp step(ByteString step) throws IOException {
        return admin(AdminReq.newBuilder().setStep(step).build());
    }

    private AdminResp admin(AdminReq request) throws IOException {
        return call(MessageCode.ADMIN_REQ, request, MessageCode.ADMIN_RESP).parse(AdminResp.parser());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private RpbBucketProps props(MessageCode code, MessageLite request) throws IOException {
        return call(code, request, MessageCode.GET_BUCKET_RESP)
                .parse(RpbGetBucketResp.parser())
                .getProps();
    }

    private Frame call(MessageCode code, @Nullable MessageLite request, MessageCode replyCode) throws IOException {
        try {
            send(code, request);
            flush();
            return receive().expect(replyCode);
        } catch (ErrorReplyException e) {
            throw e;
        } catch (EOFException e) {
            close();
            throw new EOFException("the node closed the connection before it answered");
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** Queues a request. With {@link #flush} on one thread and {@link #receive} on another, this pipelines. */
    public void send(MessageCode code, @Nullable MessageLite request) throws IOException {
        out.writeInt(request == null ? 1 : 1 + request.getSerializedSize());
        out.writeByte(code.number());
        if (request != null) request.writeTo(out);
    }

    public void flush() throws IOException {
        out.flush();
    }

    /** Bounds each later wait for the server; zero means no bound. */
    public void setTimeout(Duration timeout) throws IOException {
        socket.setSoTimeout(Math.toIntExact(timeout.toMillis()));
    }

    /** The next frame, whatever its code. */
    public Frame receive() throws IOException {
        byte[] body = new byte[FrameLengthException.checkedBodySize(in.readInt(), MAX_REPLY_LENGTH)];
        int code = in.readUnsignedByte();
        in.readFully(body);
        return new Frame(code, UnsafeByteOperations.unsafeWrap(body));
    }
}
