package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.Bucket;
import dev.rondel.client.RondelClient;

/** A bucket and its type. */
record BucketName(ByteString type, ByteString name) {
    private static final String UNTYPED = "default";

    /** The type ends at the first slash. */
    static BucketName parse(String argument) {
        int slash = argument.indexOf('/');
        String type = slash < 0 ? UNTYPED : argument.substring(0, slash);
        String name = argument.substring(slash + 1);
        if (type.isEmpty() || name.isEmpty())
            throw DataCommand.mistake("'%s' is not BUCKET or TYPE/BUCKET".formatted(argument));
        return new BucketName(Text.argument(type), Text.argument(name));
    }

    boolean isUntyped() {
        return type.toStringUtf8().equals(UNTYPED);
    }

    Bucket in(RondelClient client) {
        return client.type(type).bucket(name);
    }

    @Override
    public String toString() {
        return Text.line(type) + "/" + Text.line(name);
    }
}
