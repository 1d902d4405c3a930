package dev.rondel.server.http;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.shell.Answer;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import java.util.ArrayDeque;
import java.util.Deque;

/** A response whose whole body is at hand. */
final class Response implements Answer {
    static final String JSON = "application/json";
    private static final AsciiString POLICY = Octets.ascii("Content-Security-Policy");
    private static final AsciiString SANDBOX = Octets.ascii("sandbox; default-src 'none'");
    private static final AsciiString SNIFFING = Octets.ascii("X-Content-Type-Options");
    private static final AsciiString NO_SNIFFING = Octets.ascii("nosniff");
    private static final AsciiString LENGTH = Octets.ascii("Content-Length");

    private final Delivery delivery;
    private final HttpResponse head;
    private final Deque<Bytes> body = new ArrayDeque<>();
    private long bodyBytes;
    private long headerBytes;
    private boolean tellsLength;
    private boolean headWritten;

    Response(Delivery delivery, HttpResponseStatus status) {
        this.delivery = delivery;
        // The encoder itself drops the length from a 100 and a 204.
        this.tellsLength = !status.equals(HttpResponseStatus.NOT_MODIFIED);
        this.head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, status);
        HttpUtil.setKeepAlive(head.headers(), delivery.version(), delivery.keepAlive());
        if (!delivery.keepAlive()) head.headers().set("Connection", "close");
    }

    static Response failure(Delivery delivery, RequestException cause) {
        HttpResponseStatus status = switch (cause.category()) {
            case INVALID -> HttpResponseStatus.BAD_REQUEST;
            case FORBIDDEN -> HttpResponseStatus.FORBIDDEN;
            case NOT_FOUND -> HttpResponseStatus.NOT_FOUND;
            case CONFLICT -> HttpResponseStatus.CONFLICT;
            case CONDITION_UNMET -> HttpResponseStatus.PRECONDITION_FAILED;
            case FAILED -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
            case UNSUPPORTED -> HttpResponseStatus.NOT_IMPLEMENTED;
            case UNAVAILABLE -> HttpResponseStatus.SERVICE_UNAVAILABLE;
        };
        return new Response(delivery, status).text(cause.text() + "\n");
    }

    Response header(String name, String value) {
        head.headers().add(Octets.ascii(name), Octets.ascii(value));
        headerBytes += name.length() + value.length();
        return this;
    }

    Response text(String text) {
        return header("Content-Type", "text/plain").append(Bytes.utf8(text));
    }

    Response json(Bytes json) {
        return header("Content-Type", JSON).append(json);
    }

    Response append(Bytes part) {
        bodyBytes += part.length();
        if (!delivery.headOnly() && !part.isEmpty()) body.add(part);
        return this;
    }

    /** For a HEAD of a body whose length is unknown. */
    Response withoutLength() {
        tellsLength = false;
        return this;
    }

    /** The status line and headers, for a body of unknown length to follow. */
    HttpResponse headOfStream() {
        confine();
        if (delivery.allowsChunks()) HttpUtil.setTransferEncodingChunked(head, true);
        else head.headers().set("Connection", "close");
        return head;
    }

    @Override
    public long bytes() {
        return headerBytes + (delivery.headOnly() ? 0 : bodyBytes);
    }

    @Override
    public Progress write(ChannelHandlerContext out, Runnable whenReady) {
        if (!headWritten) {
            if (bodyBytes > 0) confine();
            if (tellsLength) head.headers().set(LENGTH, Long.toString(bodyBytes));
            send(out, head);
            headWritten = true;
        }
        Bytes part = body.poll();
        if (part != null) {
            int length = Math.min(part.length(), PIECE_BYTES);
            if (length < part.length()) body.addFirst(part.from(length));
            sendContent(out, part.slice(0, length));
        }
        if (!body.isEmpty()) return Progress.MORE;
        send(out, LastHttpContent.EMPTY_LAST_CONTENT);
        return delivery.ending();
    }

    @Override
    public void discard() {
        body.clear();
    }

    /** A body may be anything that a client stored or sent, so a browser must not run it as a page of the node's. */
    private void confine() {
        head.headers().set(SNIFFING, NO_SNIFFING);
        if (!head.headers().contains(POLICY)) head.headers().set(POLICY, SANDBOX);
    }

    static void sendContent(ChannelHandlerContext out, Bytes content) {
        send(out, new DefaultHttpContent(Unpooled.wrappedBuffer(content.asBuffer())));
    }

    static void send(ChannelHandlerContext out, Object part) {
        var _ = out.write(part, out.voidPromise());
    }
}
