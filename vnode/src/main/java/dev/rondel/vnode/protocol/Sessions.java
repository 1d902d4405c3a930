package dev.rondel.vnode.protocol;

import dev.rondel.ring.Loop;
import dev.rondel.storage.Store;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Reads that take several requests, each from one snapshot. One that is left idle is closed. */
public final class Sessions {
    public static final long NONE = 0;

    private static final long IDLE_MILLIS = 60_000;
    private static final int MAX_OPEN = 4096;

    /** Gives a session's next answer, told the id to put in it if more remains. */
    public record Reader<R>(BooleanSupplier isDone, LongFunction<R> next) {}

    private record Session(Reader<?> reader, Store.Snapshot snapshot, long expiresAt) {}

    private final Loop loop;
    private final Map<Long, Session> open = new LinkedHashMap<>();

    public Sessions(Loop loop) {
        this.loop = loop;
    }

    /** Makes a reader of the snapshot and gives its first answer. The snapshot is closed when the reader ends. */
    public <R> R start(Store.Snapshot snapshot, Function<Store.Snapshot, Reader<R>> makeReader) {
        long id = loop.random().nextLong() | 1;
        return read(id, snapshot, () -> makeReader.apply(snapshot));
    }

    public <R> R resume(long id, Class<R> answer) {
        Session session = open.remove(id);
        if (session == null)
            throw FailedException.unavailable("the read was left idle for too long, or its node restarted");
        return answer.cast(read(id, session.snapshot, session::reader));
    }

    private <R> R read(long id, Store.Snapshot snapshot, Supplier<? extends Reader<? extends R>> source) {
        try {
            Reader<? extends R> reader = source.get();
            R answer = reader.next.apply(id);
            if (reader.isDone.getAsBoolean()) return answer;
            if (open.size() >= MAX_OPEN)
                throw FailedException.unavailable("more than %d large reads are under way".formatted(MAX_OPEN));
            open.put(id, new Session(reader, snapshot, loop.nowMillis() + IDLE_MILLIS));
            return answer;
        } finally {
            if (!open.containsKey(id)) snapshot.close();
        }
    }

    void close(long id) {
        Session session = open.remove(id);
        if (session != null) session.snapshot.close();
    }

    public void tick() {
        // Sessions are in order of their last use.
        for (Iterator<Session> sessions = open.values().iterator(); sessions.hasNext(); ) {
            Session oldest = sessions.next();
            if (oldest.expiresAt > loop.nowMillis()) return;
            oldest.snapshot.close();
            sessions.remove();
        }
    }
}
