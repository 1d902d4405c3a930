package dev.rondel.client;

import dev.rondel.pb.MessageCode;
import dev.rondel.pb.TxnScanReq;
import dev.rondel.pb.TxnScanReq.Window;
import dev.rondel.pb.TxnScanResp;

/** A scan of a transactional bucket: by default, every key's value at present. Immutable. */
public final class Scan {
    private final Session session;
    private final TxnScanReq request;

    Scan(Session session, TxnScanReq request) {
        this.session = session;
        this.request = request;
    }

    public Scan keys(Range range) {
        TxnScanReq.Builder changed = request.toBuilder().clearStart().clearEnd();
        if (range.start() != null) changed.setStart(range.start());
        if (range.end() != null) changed.setEnd(range.end());
        return with(changed);
    }

    /** The moment of the snapshot, which is also where a window ends. */
    public Scan until(Moment moment) {
        TxnScanReq.Builder changed = request.toBuilder().clearUntil().clearDataset();
        if (moment.time() != null) changed.setUntil(moment.time());
        if (moment.dataset() != null) changed.setDataset(moment.dataset());
        return with(changed);
    }

    /** Every version after a time, deletions too. Zero stands for the start of the history. */
    public Scan between(long since) {
        return with(request.toBuilder().setWindow(Window.BETWEEN).setSince(since));
    }

    /** The same, and each key's value at that time. */
    public Scan through(long since) {
        return with(request.toBuilder().setWindow(Window.THROUGH).setSince(since));
    }

    /** One of {@code count} disjoint parts, numbered from 0. */
    public Scan slice(int number, int count) {
        return with(request.toBuilder().setSlice(number).setSlices(count));
    }

    /** Keys ascending, and each key's versions newest first. All pages come from one snapshot. */
    public Pages<Row> rows() {
        return new Pages<>(continuation -> {
            TxnScanReq.Builder page = request.toBuilder()
                    .setMaxResults(session.options().pageSize())
                    .setTimeout(session.options().timeoutMillis());
            if (!continuation.isEmpty()) page.setContinuation(continuation);
            return session.read(MessageCode.TXN_SCAN_REQ, page.build(), TxnScanResp.parser(), null)
                    .thenApply(reply -> new Page<>(
                            reply.getRowsList().stream()
                                    .map(row ->
                                            new Row(new Key(request.getType(), request.getBucket(), row.getKey()), row))
                                    .toList(),
                            reply.getContinuation()));
        });
    }

    private Scan with(TxnScanReq.Builder changed) {
        return new Scan(session, changed.build());
    }
}
