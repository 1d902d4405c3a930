package dev.rondel.lab.process;

import dev.rondel.pb.MessageCode;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntPredicate;

/** Stands between clients and a node's PB port. It notes each request's code, and can lose a reply. */
final class Tap implements Closeable {
    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Integer> requests = new ConcurrentLinkedQueue<>();
    private MessageCode doomed = MessageCode.ERROR_RESP;
    private int repliesLeft;

    Tap(InetSocketAddress node) throws IOException {
        var _ = threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(node.getAddress(), node.getPort());
                threads.execute(() -> relay(client, server, requests::add));
                threads.execute(() -> relay(server, client, this::passes));
            }
        });
    }

    String endpoint() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    Queue<Integer> requests() {
        return requests;
    }

    /** Breaks the connection in place of the {@code nth} reply of this kind from now. */
    synchronized void lose(MessageCode reply, int nth) {
        doomed = reply;
        repliesLeft = nth;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }

    private synchronized boolean passes(int code) {
        return code != doomed.number() || --repliesLeft != 0;
    }

    private static void relay(Socket from, Socket to, IntPredicate passes) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(from.getInputStream());
            while (true) {
                byte[] frame = new byte[in.readInt()];
                in.readFully(frame);
                if (!passes.test(Byte.toUnsignedInt(frame[0]))) return;
                to.getOutputStream()
                        .write(ByteBuffer.allocate(Integer.BYTES + frame.length)
                                .putInt(frame.length)
                                .put(frame)
                                .array());
            }
        } catch (IOException closed) {
            // The end of either side ends both.
        }
    }
}
