package dev.rondel.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import com.google.protobuf.MessageLite;
import dev.rondel.pb.Frame;
import dev.rondel.pb.RpbErrorResp;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A server on a free loopback port. It answers pings itself, and leaves every other request to a script. */
final class ScriptedNode implements AutoCloseable {
    interface Script {
        /** Throwing drops the connection, and writing nothing leaves the request unanswered. */
        void answer(Frame request, DataOutputStream out) throws IOException;
    }

    private final ServerSocket listener = new ServerSocket(0, 16, InetAddress.getLoopbackAddress());
    private final List<Socket> accepted = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> stoppedAccepting = new CompletableFuture<>();
    private final Script script;

    ScriptedNode(Script script) throws IOException {
        this.script = script;
        new Thread(this::accept).start();
    }

    static void reply(DataOutputStream out, int code, MessageLite body) throws IOException {
        out.writeInt(body.getSerializedSize() + 1);
        out.writeByte(code);
        body.writeTo(out);
    }

    static void refuse(DataOutputStream out, String error) throws IOException {
        reply(
                out,
                0,
                RpbErrorResp.newBuilder()
                        .setErrmsg(ByteString.copyFromUtf8(error))
                        .setErrcode(0)
                        .build());
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    int connections() {
        return accepted.size();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        // The port stays open for as long as a thread is waiting on it.
        stoppedAccepting.join();
        for (Socket socket : accepted) socket.close();
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                accepted.add(socket);
                new Thread(() -> serve(socket)).start();
            }
        } catch (IOException closed) {
            stoppedAccepting.complete(null);
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(socket.getInputStream());
            DataOutputStream out = new DataOutputStream(socket.getOutputStream());
            while (true) {
                int length = in.readInt();
                Frame request = new Frame(in.readUnsignedByte(), ByteString.copyFrom(in.readNBytes(length - 1)));
                if (request.code() == 1) reply(out, 2, Empty.getDefaultInstance());
                else script.answer(request, out);
            }
        } catch (IOException dropped) {
            // By the script or by the client.
        }
    }
}
