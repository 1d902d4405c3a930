package dev.rondel.server.pb;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.google.protobuf.WireFormat;
import dev.rondel.crdt.Operation;
import dev.rondel.pb.Frame;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.Limits;
import java.io.IOException;
import java.util.function.Supplier;

/** Decodes one frame. A large one is measured first, since two bytes on the wire can become a hundred in memory. */
final class Decoding {
    /** Each level of map is an operation and an update; the request, a transaction's op and a field's name make the rest. */
    private static final int MAX_NESTING = 2 * Operation.MAX_DEPTH + 3;

    private final Frame frame;
    private int parts;

    Decoding(Frame frame) {
        this.frame = frame;
    }

    /** The descriptor is asked for only when needed, as loading the first one takes long. */
    <M> M as(Parser<M> parser, Supplier<Descriptor> type) throws IOException {
        boolean large = frame.body().size() > Admission.SMALL_BYTES;
        if (large) measure(frame.body().newCodedInput(), type.get(), 0);
        try {
            return frame.parse(parser);
        } catch (InvalidProtocolBufferException e) {
            // Perhaps it met protobuf's own limit on nesting, and then ours is the one to name.
            if (!large) measure(frame.body().newCodedInput(), type.get(), 0);
            throw e;
        }
    }

    /** About the memory that the decoded message holds. */
    long bytes() {
        return frame.body().size() + (long) parts * Limits.PART_BYTES;
    }

    private void measure(CodedInputStream in, Descriptor type, int nesting) throws IOException {
        if (nesting > MAX_NESTING) throw Errors.tooDeep();
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            if (++parts > Limits.MAX_PARTS) throw Errors.tooManyParts();
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            int wireType = WireFormat.getTagWireType(tag);
            if (wireType == WireFormat.WIRETYPE_START_GROUP || wireType == WireFormat.WIRETYPE_END_GROUP) {
                throw new InvalidProtocolBufferException("no message of this protocol has groups");
            }
            if (field != null
                    && field.getType() == FieldDescriptor.Type.MESSAGE
                    && wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                int outerLimit = in.pushLimit(in.readRawVarint32());
                measure(in, field.getMessageType(), nesting + 1);
                in.popLimit(outerLimit);
            } else in.skipField(tag);
        }
    }
}
