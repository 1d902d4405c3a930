package dev.rondel.server.service;

import dev.rondel.config.BucketProps;
import dev.rondel.config.Quorum;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.txn.Moment;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.WriteOptions;
import org.jspecify.annotations.Nullable;

/** The options that came with one request. Each that is null is taken from the bucket. */
public final class Options {
    public @Nullable Quorum r;
    public @Nullable Quorum pr;
    public @Nullable Quorum w;
    public @Nullable Quorum dw;
    public @Nullable Quorum pw;
    public @Nullable Quorum rw;
    public @Nullable Quorum nodeConfirms;
    public @Nullable Long nVal;
    public @Nullable Boolean notfoundOk;
    public @Nullable Boolean basicQuorum;
    public @Nullable Boolean sloppyQuorum;
    public @Nullable Bytes atLeast;

    /** The snapshot to read, in a transactional type. */
    public Moment at = Moment.NOW;

    /** Whether the client will be shown the context of its update. */
    public boolean returnContext;

    /** Zero leaves it to the bucket. */
    public long timeoutMillis;

    ReadOptions forRead(BucketProps props) {
        return read(props, props.r());
    }

    WriteOptions forWrite(BucketProps props) {
        return write(props, props.w());
    }

    /** For the read that a delete may start with. */
    ReadOptions forReadToDelete(BucketProps props) {
        return read(props, w != null ? props.r() : or(rw, props.rw()));
    }

    WriteOptions forDelete(BucketProps props) {
        return write(props, or(rw, props.rw()));
    }

    /** For reading the result of a write, which the first replica that has it can give. */
    static ReadOptions toReadBack(WriteOptions write, Bytes written) {
        return new ReadOptions(write.nVal(), 1, 0, 0, true, false, write.sloppy(), write.timeoutMillis(), written);
    }

    /** Clients send an empty vclock or context to mean none. */
    static @Nullable Bytes unlessEmpty(@Nullable Bytes context) {
        return context == null || context.isEmpty() ? null : context;
    }

    private ReadOptions read(BucketProps props, Quorum usualR) {
        if (!at.equals(Moment.NOW))
            throw RequestException.invalid("the bucket type is not transactional, so it keeps no past to read");
        int n = replicas(props);
        return new ReadOptions(
                n,
                Math.max(1, count(r, usualR, n)),
                count(pr, props.pr(), n),
                count(nodeConfirms, props.nodeConfirms(), n),
                or(notfoundOk, props.notfoundOk()),
                or(basicQuorum, props.basicQuorum()),
                or(sloppyQuorum, props.sloppyQuorum()),
                timeout(props),
                unlessEmpty(atLeast));
    }

    private WriteOptions write(BucketProps props, Quorum usualW) {
        int n = replicas(props);
        return new WriteOptions(
                props.nVal(),
                n,
                Math.max(1, count(w, usualW, n)),
                Math.max(1, count(dw, props.dw(), n)),
                count(pw, props.pw(), n),
                count(nodeConfirms, props.nodeConfirms(), n),
                or(sloppyQuorum, props.sloppyQuorum()),
                timeout(props));
    }

    private int replicas(BucketProps props) {
        if (nVal == null) return props.nVal();
        if (nVal < 1 || nVal > props.nVal()) throw Errors.nValViolation(nVal);
        return nVal.intValue();
    }

    long timeout(BucketProps props) {
        return timeoutMillis > 0 ? timeoutMillis : props.timeoutMillis();
    }

    private static int count(@Nullable Quorum asked, Quorum usual, int n) {
        int count = or(asked, usual).resolve(n);
        if (count > n) throw Errors.nValViolation(n);
        return count;
    }

    private static <T> T or(@Nullable T asked, T usual) {
        return asked != null ? asked : usual;
    }
}
