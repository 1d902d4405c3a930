package dev.rondel.server.http;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.security.Need;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.ClientHandler;
import dev.rondel.server.service.shell.Work;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.ReferenceCountUtil;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Assembles one connection's requests and turns them into work. */
final class HttpHandler extends ClientHandler {
    private static final byte[] NO_BODY = {};

    private final Routes routes;
    private final Gate gate;
    private final int maxBodyBytes;
    private @Nullable HttpRequest head;
    private byte[] body = NO_BODY;
    private int bodyBytes;
    private long headBytes;

    /** There was no room for the body, so the rest of it is dropped as it arrives. */
    private boolean isShed;

    HttpHandler(Service service, Routes routes, Gate gate) {
        super(service);
        this.routes = routes;
        this.gate = gate;
        this.maxBodyBytes = service.limits().maxObjectBytes();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        try {
            if (!isIgnoringInput()) read((HttpObject) message);
        } catch (RequestException e) {
            submitLast(e);
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    protected void checkArriving(ChannelHandlerContext context) {
        long undecoded = context.pipeline().get(RequestDecoder.class).heldBytes();
        if (head == null && undecoded == 0) {
            releaseArriving();
        } else if (!tryHoldArriving(undecoded + headBytes + body.length)) {
            isShed = true;
            body = NO_BODY;
            if (!tryHoldArriving(undecoded + headBytes)) submitLast(Errors.overload());
        }
    }

    @Override
    protected Answer lastAnswer(RequestException cause) {
        return Response.failure(Delivery.LAST, cause);
    }

    private void read(HttpObject part) {
        if (part.decoderResult().isFailure()) {
            refuse(part.decoderResult().cause());
            return;
        }
        if (part instanceof HttpRequest request) begin(request);
        if (part instanceof HttpContent content) append(content.content());
        if (part instanceof LastHttpContent) dispatch();
        else if (bodyBytes > Admission.SMALL_BYTES) {
            Answer refusal = gate.earlyRefusal();
            if (refusal != null) submitLast(refusal);
        }
    }

    private void refuse(Throwable cause) {
        HttpResponseStatus status = switch (cause) {
            case TooLongHttpLineException _ -> HttpResponseStatus.REQUEST_URI_TOO_LONG;
            case TooLongHttpHeaderException _ -> HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE;
            default -> HttpResponseStatus.BAD_REQUEST;
        };
        submitLast(new Response(Delivery.LAST, status).text("Malformed HTTP request: " + cause.getMessage() + "\n"));
    }

    private void begin(HttpRequest request) {
        head = request;
        headBytes = Incoming.bytesOf(request);
        beginArriving();
        gate.begin(request);
        long announced = HttpUtil.getContentLength(request, 0L);
        if (announced > maxBodyBytes) throw Errors.tooLarge(announced);
        if (HttpUtil.is100ContinueExpected(request))
            submit(new Response(Delivery.INTERIM, HttpResponseStatus.CONTINUE));
    }

    /** The buffer doubles as bytes arrive, so a length alone reserves no memory. */
    private void append(ByteBuf content) {
        int arrived = content.readableBytes();
        long total = (long) bodyBytes + arrived;
        if (total > maxBodyBytes) throw Errors.tooLarge(total);
        if (isShed) {
            bodyBytes += arrived;
            return;
        }
        if (total > body.length) {
            long expected = HttpUtil.getContentLength(requireNonNull(head), (long) maxBodyBytes);
            body = Arrays.copyOf(body, (int) Math.max(total, Math.min(expected, 2 * total)));
        }
        content.readBytes(body, bodyBytes, arrived);
        bodyBytes += arrived;
    }

    private void dispatch() {
        HttpRequest request = requireNonNull(head);
        Bytes content = isShed ? null : Bytes.wrap(body, 0, bodyBytes);
        forgetRequest();
        releaseArriving();
        Delivery delivery = Delivery.of(request);
        Function<RequestException, Answer> refusal = failure -> Response.failure(delivery, failure);
        try {
            if (content == null) throw Errors.overload();
            Incoming incoming = new Incoming(request, content, delivery);
            submit(gate.guard(routes.workFor(incoming), delivery), incoming.bytes(), refusal);
        } catch (RequestException e) {
            // Even a refusal can tell what exists, so it is only for those who have logged in.
            submit(gate.guard(Work.answering(Need.LOGIN, refusal.apply(e)), delivery), 0, refusal);
        }
        if (!delivery.keepAlive()) ignoreInput();
    }

    @Override
    protected void dropArriving(ChannelHandlerContext context) {
        forgetRequest();
        if (context.pipeline().get(RequestDecoder.class) != null)
            context.pipeline().remove(RequestDecoder.class);
    }

    private void forgetRequest() {
        head = null;
        body = NO_BODY;
        bodyBytes = 0;
        headBytes = 0;
        isShed = false;
    }
}
