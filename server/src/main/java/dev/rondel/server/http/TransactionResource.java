package dev.rondel.server.http;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.security.TransactionNeeds;
import dev.rondel.server.service.Options;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.TransactionService;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Lanes;
import dev.rondel.server.service.shell.Work;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Scan;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.Write;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Locale;
import java.util.Objects;

/** {@code /txn/read}, {@code /txn/write}, {@code /txn/ID} and a bucket's {@code scan}. */
final class TransactionResource {
    private final TransactionService transactions;

    TransactionResource(Service service) {
        this.transactions = service.transactions();
    }

    Work read(Incoming request) {
        Options options = request.options();
        TransactionReader.Read read = new TransactionReader(request, transactions).read();
        if (!options.at.equals(Moment.NOW)) throw RequestException.invalid("at and dataset go in the body of a read");
        options.at = read.at();
        return Work.readingMany(
                TransactionNeeds.read(read.keys()),
                Lanes.of(read.keys()),
                () -> transactions
                        .read(read.keys(), options)
                        .thenApply(rows -> answer(request, HttpResponseStatus.OK, RowWriter.reading(rows))));
    }

    Work write(Incoming request) {
        Options options = request.options();
        Write write = new TransactionReader(request, transactions).write();
        return Work.writingMany(
                TransactionNeeds.write(write),
                Lanes.of(write.keys()),
                () -> transactions.write(write, options).thenApply(receipt -> {
                    Outcome outcome = receipt.outcome();
                    String told =
                            outcome instanceof Outcome.Committed(long time) ? "\"time\":" + time : members(outcome);
                    return answer(
                            request, statusOf(outcome), Bytes.utf8("{\"id\":\"" + receipt.id() + "\"," + told + "}"));
                }));
    }

    Work status(Incoming request, String id) {
        Options options = request.options();
        TxnId asked = TransactionService.id(id);
        return Work.writingMany(
                TransactionNeeds.STATUS,
                Lanes.ALL,
                () -> transactions.status(asked, options).thenApply(outcome -> {
                    String told = outcome instanceof Outcome.Aborted ? "\"outcome\":\"aborted\"" : members(outcome);
                    return answer(request, HttpResponseStatus.OK, Bytes.utf8("{" + told + "}"));
                }));
    }

    Work scan(Incoming request, BucketId bucket) {
        Options options = request.options();
        Long until = request.time("until");
        if (until != null && !options.at.equals(Moment.NOW))
            throw RequestException.invalid("name only one of until, at and dataset");
        Scan scan = new Scan(
                bucket,
                request.bytes("start"),
                request.bytes("end"),
                Incoming.choice(
                        "window",
                        Objects.requireNonNullElse(request.parameter("window"), "latest"),
                        Scan.Window.values()),
                Objects.requireNonNullElse(request.time("since"), 0L),
                until == null ? options.at : new Moment.At(until),
                count(request, "slice", 0),
                count(request, "slices", 1),
                TransactionService.pageRows(request.number("max_results")),
                request.base64("continuation"));
        return Work.readingMany(
                TransactionNeeds.scan(scan.bucket()),
                Lanes.ALL,
                () -> transactions
                        .scan(scan, options)
                        .thenApply(rows -> answer(request, HttpResponseStatus.OK, RowWriter.page(rows))));
    }

    private static int count(Incoming request, String name, int usual) {
        Long asked = request.number(name);
        if (asked != null && asked > Integer.MAX_VALUE) throw RequestException.invalid(name + " is too large");
        return asked == null ? usual : asked.intValue();
    }

    private static String members(Outcome outcome) {
        return switch (outcome) {
            case Outcome.Committed(long time) -> "\"outcome\":\"committed\",\"time\":" + time;
            case Outcome.Aborted(Outcome.Cause cause, int op, long time) ->
                "\"outcome\":\"aborted\",\"cause\":\"" + cause.name().toLowerCase(Locale.ROOT) + '"'
                        + (time == 0 ? "" : ",\"op\":" + op);
            case Outcome.Expired _ -> "\"outcome\":\"expired\"";
            case Outcome.Unknown _ -> "\"outcome\":\"unknown\"";
        };
    }

    private static HttpResponseStatus statusOf(Outcome outcome) {
        return switch (outcome) {
            case Outcome.Committed _ -> HttpResponseStatus.OK;
            case Outcome.Aborted aborted ->
                switch (aborted.cause()) {
                    case STALE, CONFLICT, ABANDONED -> HttpResponseStatus.PRECONDITION_FAILED;
                    case COLLISION -> HttpResponseStatus.CONFLICT;
                    case UNAVAILABLE -> HttpResponseStatus.SERVICE_UNAVAILABLE;
                };
            case Outcome.Unknown _, Outcome.Expired _ -> HttpResponseStatus.SERVICE_UNAVAILABLE;
        };
    }

    private static Answer answer(Incoming request, HttpResponseStatus status, Bytes json) {
        return request.respond(status).header("Cache-Control", "no-store").json(json);
    }
}
