package dev.rondel.client;

import com.dynatrace.hash4j.hashing.Hashing;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The full name of a value. */
public record Key(ByteString type, ByteString bucket, ByteString name) {
    /** The key's place on the ring, which the server works out in the same way. */
    long hash() {
        byte[] whole = new byte
                [CodedOutputStream.computeBytesSizeNoTag(type)
                        + CodedOutputStream.computeBytesSizeNoTag(bucket)
                        + name.size()];
        CodedOutputStream out = CodedOutputStream.newInstance(whole);
        try {
            out.writeBytesNoTag(type);
            out.writeBytesNoTag(bucket);
            out.writeRawBytes(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Hashing.komihash5_0().hashBytesToLong(whole);
    }

    @Override
    public String toString() {
        return type.toStringUtf8() + "/" + bucket.toStringUtf8() + "/" + name.toStringUtf8();
    }
}
