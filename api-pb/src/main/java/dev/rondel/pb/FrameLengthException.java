package dev.rondel.pb;

import java.net.ProtocolException;

/** A frame announced a length of zero or above the limit. Nothing after it on that connection can be trusted. */
public final class FrameLengthException extends ProtocolException {
    private static final long serialVersionUID = 1;

    private final long length;

    private FrameLengthException(long length, int maxLength) {
        super(
                length == 0
                        ? "a frame of length 0 has no message code"
                        : "a frame of %d bytes exceeds the limit of %d".formatted(length, maxLength));
        this.length = length;
    }

    /** Returns the size of the body that follows a frame's length field and code. */
    static int checkedBodySize(int lengthField, int maxLength) throws FrameLengthException {
        long length = Integer.toUnsignedLong(lengthField);
        if (length == 0 || length > maxLength) throw new FrameLengthException(length, maxLength);
        return lengthField - 1;
    }

    /** The length announced. */
    public long length() {
        return length;
    }
}
