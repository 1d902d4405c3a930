package dev.rondel.server.pb;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.pb.MessageCode;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.Feed;
import dev.rondel.server.service.Limits;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Relay;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's results as frames: a stream that ends with one marked done, or all of them in one. */
final class Frames<T> implements Relay.Format<T> {
    /** Makes one frame's message. */
    interface Writer<T> {
        MessageLite write(List<T> items, @Nullable ByteString continuation, boolean done);
    }

    private final MessageCode code;
    private final boolean isStream;
    private final Writer<T> writer;
    private final int maxBytes;
    private final Admission.Hold hold;
    private final List<T> gathered = new ArrayList<>();
    private long gatheredBytes;

    Frames(Service service, MessageCode code, boolean isStream, Writer<T> writer) {
        this.code = code;
        this.isStream = isStream;
        this.writer = writer;
        this.maxBytes = service.limits().maxReplyBytes();
        this.hold = service.admission().newHold();
    }

    @Override
    public List<Answer> answersTo(Feed.Part<T> part) {
        Bytes sent = part.continuation();
        ByteString continuation = sent == null ? null : Wire.string(sent);
        List<Answer> frames = new ArrayList<>(2);
        if (!isStream) gather(part.items());
        else if (!part.items().isEmpty()) frames.add(PbAnswer.of(code, writer.write(part.items(), null, false)));
        if (part.isLast()) frames.add(PbAnswer.of(code, writer.write(gathered, continuation, isStream)));
        return frames;
    }

    private void gather(List<T> items) {
        gathered.addAll(items);
        gatheredBytes += writer.write(items, null, false).getSerializedSize();
        if (gatheredBytes > maxBytes) {
            throw RequestException.invalid(
                    ("the result is larger than the %d bytes that one reply may hold (datatype.fetch.maximum); "
                                    + "ask for a stream, or for pages with max_results")
                            .formatted(maxBytes));
        }
        if (!hold.tryResize(gatheredBytes + (long) gathered.size() * Limits.PART_BYTES)) throw Errors.overload();
    }

    @Override
    public Answer answerTo(RequestException failure) {
        boolean isIndexStream = isStream && (code == MessageCode.INDEX_RESP || code == MessageCode.INDEX_BODY_RESP);
        boolean isTimeout = "timeout".equals(failure.getMessage());
        return PbAnswer.error(isIndexStream && isTimeout ? Errors.failed("{error,timeout}") : failure);
    }

    @Override
    public void close() {
        hold.release();
    }
}
