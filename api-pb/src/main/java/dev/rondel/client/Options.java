package dev.rondel.client;

import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.Quorums;
import dev.rondel.pb.RpbDelReq;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbPutReq;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How requests are made. Immutable: each method returns a changed copy. A quorum is a count or one of {@link Quorums},
 * and what is not set follows the bucket's properties.
 */
public final class Options {
    static final Options DEFAULT = new Options();

    private int r = Quorums.DEFAULT;
    private int pr = Quorums.DEFAULT;
    private int w = Quorums.DEFAULT;
    private int dw = Quorums.DEFAULT;
    private int pw = Quorums.DEFAULT;
    private @Nullable Boolean notfoundOk;
    private @Nullable Boolean sloppyQuorum;
    private Duration timeout = Duration.ofSeconds(10);
    private Duration retryFor = Duration.ofSeconds(30);
    private int pageSize = 1000;
    private boolean idempotent;

    private Options() {}

    /** How many replicas must answer a read. */
    public Options r(int quorum) {
        return changed(copy -> copy.r = quorum);
    }

    /** How many of them must be primaries. */
    public Options pr(int quorum) {
        return changed(copy -> copy.pr = quorum);
    }

    /** How many replicas must take a write. */
    public Options w(int quorum) {
        return changed(copy -> copy.w = quorum);
    }

    /** How many of them must have it on disk. */
    public Options dw(int quorum) {
        return changed(copy -> copy.dw = quorum);
    }

    /** How many of them must be primaries. */
    public Options pw(int quorum) {
        return changed(copy -> copy.pw = quorum);
    }

    /** Whether a replica that lacks the key counts toward {@code r}. */
    public Options notfoundOk(boolean counts) {
        return changed(copy -> copy.notfoundOk = counts);
    }

    /** Whether other nodes may stand in for primaries that are down. */
    public Options sloppyQuorum(boolean allowed) {
        return changed(copy -> copy.sloppyQuorum = allowed);
    }

    /** How long one node may work on one request. The default is 10 s. */
    public Options timeout(Duration limit) {
        if (limit.toMillis() < 1 || limit.toMillis() > Integer.MAX_VALUE)
            throw new IllegalArgumentException("the timeout %s is not from 1 ms to 24 days".formatted(limit));
        return changed(copy -> copy.timeout = limit);
    }

    /** How long a transaction, or a write that was refused as stale, goes on trying. The default is 30 s. */
    public Options retryFor(Duration limit) {
        return changed(copy -> copy.retryFor = limit);
    }

    /** How many results one page asks for. The default is 1,000. */
    public Options pageSize(int results) {
        if (results < 1) throw new IllegalArgumentException("the page size %d is not positive".formatted(results));
        return changed(copy -> copy.pageSize = results);
    }

    /** Declares that applying an update twice does no harm, so that it may be resent after a failure. */
    public Options idempotent(boolean harmless) {
        return changed(copy -> copy.idempotent = harmless);
    }

    Duration timeout() {
        return timeout;
    }

    Duration retryFor() {
        return retryFor;
    }

    int timeoutMillis() {
        return (int) timeout.toMillis();
    }

    int pageSize() {
        return pageSize;
    }

    Request.Effect effectOfUpdate(boolean idempotentByNature) {
        return idempotent || idempotentByNature ? Request.Effect.IDEMPOTENT : Request.Effect.ONCE;
    }

    RpbGetReq applyTo(RpbGetReq.Builder get) {
        if (notfoundOk != null) get.setNotfoundOk(notfoundOk);
        if (sloppyQuorum != null) get.setSloppyQuorum(sloppyQuorum);
        return get.setR(r).setPr(pr).setTimeout(timeoutMillis()).build();
    }

    DtQueryReq applyTo(DtQueryReq.Builder query) {
        if (notfoundOk != null) query.setNotfoundOk(notfoundOk);
        if (sloppyQuorum != null) query.setSloppyQuorum(sloppyQuorum);
        return query.setR(r).setPr(pr).setTimeout(timeoutMillis()).build();
    }

    RpbPutReq applyTo(RpbPutReq.Builder put) {
        if (sloppyQuorum != null) put.setSloppyQuorum(sloppyQuorum);
        return put.setW(w).setDw(dw).setPw(pw).setTimeout(timeoutMillis()).build();
    }

    DtUpdateReq applyTo(DtUpdateReq.Builder update) {
        if (sloppyQuorum != null) update.setSloppyQuorum(sloppyQuorum);
        return update.setW(w).setDw(dw).setPw(pw).setTimeout(timeoutMillis()).build();
    }

    RpbDelReq applyTo(RpbDelReq.Builder delete) {
        if (sloppyQuorum != null) delete.setSloppyQuorum(sloppyQuorum);
        delete.setR(r).setPr(pr);
        return delete.setW(w).setDw(dw).setPw(pw).setTimeout(timeoutMillis()).build();
    }

    private Options changed(Consumer<Options> change) {
        Options copy = new Options();
        copy.r = r;
        copy.pr = pr;
        copy.w = w;
        copy.dw = dw;
        copy.pw = pw;
        copy.notfoundOk = notfoundOk;
        copy.sloppyQuorum = sloppyQuorum;
        copy.timeout = timeout;
        copy.retryFor = retryFor;
        copy.pageSize = pageSize;
        copy.idempotent = idempotent;
        change.accept(copy);
        return copy;
    }
}
