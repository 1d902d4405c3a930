package dev.rondel.server.pb;

import static dev.rondel.server.pb.Wire.bytes;
import static dev.rondel.server.pb.Wire.string;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.TxnKey;
import dev.rondel.pb.TxnOp;
import dev.rondel.pb.TxnOutcomeResp;
import dev.rondel.pb.TxnReadReq;
import dev.rondel.pb.TxnReadResp;
import dev.rondel.pb.TxnRow;
import dev.rondel.pb.TxnScanReq;
import dev.rondel.pb.TxnScanResp;
import dev.rondel.pb.TxnStatusReq;
import dev.rondel.pb.TxnWriteReq;
import dev.rondel.server.http.RowWriter;
import dev.rondel.server.security.TransactionNeeds;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.Kinds;
import dev.rondel.server.service.Options;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.TransactionService;
import dev.rondel.server.service.TransactionService.Shown;
import dev.rondel.server.service.Value;
import dev.rondel.server.service.shell.Lanes;
import dev.rondel.server.service.shell.Work;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Scan;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.Write;
import dev.rondel.vnode.Key;
import java.util.List;

/** Read, write, status and scan. */
final class TransactionCalls {
    private final TransactionService transactions;

    TransactionCalls(Service service) {
        this.transactions = service.transactions();
    }

    Work read(TxnReadReq request) {
        List<Key> keys =
                request.getKeysList().stream().map(TransactionCalls::key).toList();
        Options options = options(request.getTimeout());
        options.at = TransactionService.moment(
                request.hasAt() ? request.getAt() : null, request.hasDataset() ? request.getDataset() : null);
        return Work.readingMany(
                TransactionNeeds.read(keys),
                Lanes.of(keys),
                () -> transactions.read(keys, options).thenApply(found -> {
                    TxnReadResp.Builder reply = TxnReadResp.newBuilder().setAt(found.at());
                    for (Shown row : found.rows()) reply.addRows(toWire(row));
                    return PbAnswer.of(MessageCode.TXN_READ_RESP, reply.build());
                }));
    }

    Work write(TxnWriteReq request) {
        Write write = new Write(
                request.hasId() ? TransactionService.id(request.getId()) : null,
                request.hasCondition() ? request.getCondition() : null,
                request.getOpsList().stream().map(this::op).toList());
        return Work.writingMany(
                TransactionNeeds.write(write),
                Lanes.of(write.keys()),
                () -> transactions
                        .write(write, options(request.getTimeout()))
                        .thenApply(receipt ->
                                PbAnswer.of(MessageCode.TXN_WRITE_RESP, toWire(receipt.id(), receipt.outcome()))));
    }

    Work status(TxnStatusReq request) {
        TxnId id = TransactionService.id(request.getId());
        return Work.writingMany(
                TransactionNeeds.STATUS,
                Lanes.ALL,
                () -> transactions
                        .status(id, options(request.getTimeout()))
                        .thenApply(outcome -> PbAnswer.of(MessageCode.TXN_STATUS_RESP, toWire(id, outcome))));
    }

    Work scan(TxnScanReq request) {
        Scan scan = new Scan(
                Wire.bucket(true, request.getType(), request.getBucket()),
                bytes(request.hasStart(), request.getStart()),
                bytes(request.hasEnd(), request.getEnd()),
                Scan.Window.valueOf(request.getWindow().name()),
                request.getSince(),
                TransactionService.moment(
                        request.hasUntil() ? request.getUntil() : null,
                        request.hasDataset() ? request.getDataset() : null),
                request.getSlice(),
                request.getSlices(),
                TransactionService.pageRows(Wire.unsigned(request.hasMaxResults(), request.getMaxResults())),
                bytes(request.hasContinuation(), request.getContinuation()));
        return Work.readingMany(
                TransactionNeeds.scan(scan.bucket()),
                Lanes.ALL,
                () -> transactions.scan(scan, options(request.getTimeout())).thenApply(page -> {
                    TxnScanResp.Builder reply = TxnScanResp.newBuilder().setUntil(page.at());
                    for (Shown row : page.rows()) {
                        if (request.getAsJson()) reply.addJsonLines(string(RowWriter.line(row)));
                        else reply.addRows(toWire(row));
                    }
                    if (page.continuation() != null) reply.setContinuation(string(page.continuation()));
                    return PbAnswer.of(MessageCode.TXN_SCAN_RESP, reply.build());
                }));
    }

    private Op op(TxnOp op) {
        Key key = key(op.getKey());
        Operation operation = null;
        if (op.hasDtOp()) {
            Kind sent = Operations.kindOf(op.getDtOp());
            Kind taken = transactions.kindOf(key);
            if (taken != null && sent != taken) throw Errors.wrongOperation(sent, taken);
            operation = Operations.read(op.getDtOp(), sent);
        }
        return new Op(
                Op.Action.valueOf(op.getAction().name()),
                key,
                op.hasContent() ? Contents.fromWire(op.getContent()) : null,
                operation,
                bytes(!op.getContext().isEmpty(), op.getContext()));
    }

    private static Key key(TxnKey key) {
        return Wire.key(true, key.getType(), key.getBucket(), key.getKey());
    }

    private static Options options(int timeout) {
        Options options = new Options();
        options.timeoutMillis = Integer.toUnsignedLong(timeout);
        return options;
    }

    private static TxnRow toWire(Shown row) {
        TxnRow.Builder out =
                TxnRow.newBuilder().setKey(string(row.key().name())).setTime(row.time());
        if (row.object() != null) out.setContent(Contents.toWire(row.object(), false));
        Value data = row.data();
        if (data != null) {
            out.setDtValue(Values.toWire(data, data.batch()));
            Bytes context = data.context();
            if (context != null && Kinds.hasContext(data.kind())) out.setContext(string(context));
        }
        return out.build();
    }

    private static TxnOutcomeResp toWire(TxnId id, Outcome outcome) {
        TxnOutcomeResp.Builder out = TxnOutcomeResp.newBuilder().setId(id.toString());
        switch (outcome) {
            case Outcome.Committed(long time) ->
                out.setOutcome(TxnOutcomeResp.Outcome.COMMITTED).setTime(time);
            case Outcome.Aborted(Outcome.Cause cause, int op, long time) -> {
                out.setOutcome(TxnOutcomeResp.Outcome.ABORTED).setCause(TxnOutcomeResp.Cause.valueOf(cause.name()));
                if (time != 0) out.setOp(op);
            }
            case Outcome.Expired _ -> out.setOutcome(TxnOutcomeResp.Outcome.EXPIRED);
            case Outcome.Unknown _ -> out.setOutcome(TxnOutcomeResp.Outcome.UNKNOWN);
        }
        return out.build();
    }
}
