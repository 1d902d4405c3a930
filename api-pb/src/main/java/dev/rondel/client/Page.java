package dev.rondel.client;

import com.google.protobuf.ByteString;
import java.util.List;

/**
 * One reply's worth of results. Any page may be short, or empty.
 *
 * @param continuation where the next page starts; empty on the last
 */
public record Page<T>(List<T> items, ByteString continuation) {
    public boolean isLast() {
        return continuation.isEmpty();
    }
}
