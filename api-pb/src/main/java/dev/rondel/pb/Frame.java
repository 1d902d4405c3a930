package dev.rondel.pb;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.io.IOException;
import java.net.ProtocolException;

/**
 * One message as received. On the wire it is a four-byte big-endian length, which counts the code, then the code in one
 * byte, then the body.
 *
 * @param code from 0 to 255; not necessarily a known {@link MessageCode}
 */
public record Frame(int code, ByteString body) {
    static final int LENGTH_BYTES = Integer.BYTES;
    static final int HEADER_BYTES = LENGTH_BYTES + 1;

    /** Decodes the body. The result's bytes fields are views of it, so keeping one keeps the whole body. */
    public <M> M parse(Parser<M> parser) throws InvalidProtocolBufferException {
        CodedInputStream in = body.newCodedInput();
        in.enableAliasing(true);
        M message = parser.parseFrom(in);
        in.checkLastTagWas(0);
        return message;
    }

    /** Returns this reply if it has the expected code. Throws {@link ErrorReplyException} if it is an error. */
    public Frame expect(MessageCode expected) throws IOException {
        if (code == expected.number()) return this;
        if (code == MessageCode.ERROR_RESP.number()) throw new ErrorReplyException(parse(RpbErrorResp.parser()));
        throw new ProtocolException("expected message code %d but got %d".formatted(expected.number(), code));
    }
}
