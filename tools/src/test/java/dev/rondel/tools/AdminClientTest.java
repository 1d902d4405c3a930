package dev.rondel.tools;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbErrorResp;
import dev.rondel.pb.TxnScanResp;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Against a stand-in for a node, which answers one request on each connection. */
@Timeout(60)
class AdminClientTest {
    private final StringWriter err = new StringWriter();

    @Test
    void aRefusedLoginIsNotTakenForAnAbsentNode(@TempDir Path certs) throws IOException {
        assertThat(run(OutputStream.nullOutputStream(), "cert", "ca", "--certs=" + certs))
                .isZero();
        RpbErrorResp refusal = RpbErrorResp.newBuilder()
                .setErrmsg(ByteString.copyFromUtf8("no TLS here"))
                .setErrcode(0)
                .build();

        assertThat(admin(_ -> refusal, OutputStream.nullOutputStream(), "repair", "--user=ann", "--certs=" + certs))
                .isEqualTo(CommandFailure.FAILED);
        assertThat(err.toString()).contains("refused: no TLS here");
    }

    @Test
    void anExportGivesTheReasonThatTheDatasetsWereNotListed() throws IOException {
        AdminResp refusal = answer(false, "not ready", "{\"error\":\"not ready\"}");

        assertThat(admin(_ -> refusal, OutputStream.nullOutputStream(), "dataset", "export", "d"))
                .isEqualTo(CommandFailure.FAILED);
        assertThat(err.toString()).contains("not ready");
    }

    @Test
    void anExportEndsQuietlyWhenItsReaderStops() throws IOException {
        AdminResp listing = answer(true, "", """
                {"datasets":[{"name":"d","buckets":[{"type":"t","bucket":"b"}]}]}""");
        TxnScanResp page = TxnScanResp.newBuilder()
                .setUntil(1)
                .addJsonLines(ByteString.copyFromUtf8("{}"))
                .build();
        OutputStream closedPipe = new OutputStream() {
            @Override
            public void write(int octet) throws IOException {
                throw new IOException("Broken pipe");
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                throw new IOException("Broken pipe");
            }
        };
        IntFunction<MessageLite> node = code -> code == MessageCode.ADMIN_REQ.number() ? listing : page;

        assertThat(admin(node, closedPipe, "dataset", "export", "d")).isEqualTo(CommandFailure.OUTPUT_CLOSED);
        assertThat(err.toString()).doesNotContain("rondel:");
    }

    private static AdminResp answer(boolean ok, String text, String json) {
        return AdminResp.newBuilder().setOk(ok).setText(text).setJson(json).build();
    }

    private int admin(IntFunction<MessageLite> replyToCode, OutputStream out, String... words) throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 16, InetAddress.getLoopbackAddress())) {
            Thread.ofPlatform().daemon().start(() -> serve(listener, replyToCode));
            Stream<String> start = Stream.of("admin", "--node=127.0.0.1:" + listener.getLocalPort());
            return run(out, Stream.concat(start, Stream.of(words)).toArray(String[]::new));
        }
    }

    private int run(OutputStream out, String... args) {
        return Rondel.commandLineFor(new Streams(InputStream.nullInputStream(), out, false), args)
                .setOut(new PrintWriter(new StringWriter()))
                .setErr(new PrintWriter(err, true))
                .execute(args);
    }

    private static void serve(ServerSocket listener, IntFunction<MessageLite> replyToCode) {
        while (!listener.isClosed()) {
            try (Socket socket = listener.accept()) {
                DataInputStream in = new DataInputStream(socket.getInputStream());
                int length = in.readInt();
                int code = in.readUnsignedByte();
                in.skipNBytes(length - 1L);
                MessageLite reply = replyToCode.apply(code);
                DataOutputStream out = new DataOutputStream(socket.getOutputStream());
                out.writeInt(reply.getSerializedSize() + 1);
                out.writeByte(reply instanceof RpbErrorResp ? MessageCode.ERROR_RESP.number() : code + 1);
                reply.writeTo(out);
            } catch (IOException closed) {
                // By the command, or at the end of the test.
            }
        }
    }
}
