package dev.rondel.server.http;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Value;
import dev.rondel.server.service.shell.Answer;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a data type of several batches, asking for each only when the one before has gone to the socket. */
final class ValueStream implements Answer {
    private static final Logger LOG = LoggerFactory.getLogger(ValueStream.class);

    /** About what a batch of short members takes, decoded and again as JSON. */
    private static final long BATCH_BYTES = 2 << 20;

    private final Value value;
    private final ValueWriter json;
    private final Progress ending;
    private @Nullable HttpResponse unsentHead;
    private boolean advancing;
    private boolean failed;

    private ValueStream(Value value, ValueWriter json, HttpResponse head, Progress ending) {
        this.value = value;
        this.json = json;
        this.unsentHead = head;
        this.ending = ending;
    }

    /** The response with the value as its body, which is a stream only if the value is long. */
    static Answer answer(Response response, Delivery delivery, Value value, @Nullable Bytes context) {
        ValueWriter json = new ValueWriter(value, context);
        if (value.isLastBatch()) return response.json(json.writeBatch());
        response.header("Content-Type", Response.JSON);
        if (delivery.headOnly()) {
            value.abandon();
            return response.withoutLength();
        }
        return new ValueStream(value, json, response.headOfStream(), delivery.endingOfStream());
    }

    @Override
    public long bytes() {
        return BATCH_BYTES;
    }

    @Override
    public Progress write(ChannelHandlerContext out, Runnable whenReady) {
        if (advancing) return Progress.WAITING;
        // With neither its last chunk nor its last brace, the response cannot pass for a whole one.
        if (failed) return Progress.FINAL;
        if (unsentHead != null) Response.send(out, unsentHead);
        unsentHead = null;
        Response.sendContent(out, json.writeBatch());
        if (value.isLastBatch()) {
            Response.send(out, LastHttpContent.EMPTY_LAST_CONTENT);
            return ending;
        }
        advancing = true;
        var _ = value.advance().whenComplete((_, thrown) -> {
            advancing = false;
            failed = thrown != null;
            if (thrown != null)
                LOG.warn(
                        "Cutting short a value sent to {}: {}",
                        out.channel().remoteAddress(),
                        RequestException.of(thrown).getMessage());
            whenReady.run();
        });
        return Progress.WAITING;
    }

    @Override
    public void discard() {
        value.abandon();
    }
}
