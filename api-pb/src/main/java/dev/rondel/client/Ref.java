package dev.rondel.client;

import com.google.protobuf.Empty;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbDelReq;
import java.util.concurrent.CompletableFuture;

/** A key in a cluster. */
public abstract class Ref {
    final Session session;
    final Key key;

    Ref(Session session, Key key) {
        this.session = session;
        this.key = key;
    }

    public final Key key() {
        return key;
    }

    @Override
    public final String toString() {
        return key.toString();
    }

    /** Deletes what {@code seen} covers or, if it is empty, what the server finds. */
    final CompletableFuture<Void> deleteKey(Context seen) {
        RpbDelReq.Builder delete = RpbDelReq.newBuilder()
                .setType(key.type())
                .setBucket(key.bucket())
                .setKey(key.name());
        if (!seen.isEmpty()) delete.setVclock(seen.bytes());
        Options options = session.options();
        return Futures.discarding(session.send(
                MessageCode.DEL_REQ, options.applyTo(delete), Empty.parser(), options.effectOfUpdate(false), key));
    }
}
