package dev.rondel.server.pb;

import static dev.rondel.server.pb.Wire.bytes;
import static dev.rondel.server.pb.Wire.flag;
import static dev.rondel.server.pb.Wire.quorum;
import static dev.rondel.server.pb.Wire.string;
import static dev.rondel.server.pb.Wire.unsigned;

import com.google.protobuf.ByteString;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtQueryResp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtUpdateResp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbCounterGetReq;
import dev.rondel.pb.RpbCounterGetResp;
import dev.rondel.pb.RpbCounterUpdateReq;
import dev.rondel.pb.RpbCounterUpdateResp;
import dev.rondel.server.service.DataTypeService;
import dev.rondel.server.service.DataTypeService.Update;
import dev.rondel.server.service.DataTypeService.Updated;
import dev.rondel.server.service.Kinds;
import dev.rondel.server.service.Options;
import dev.rondel.server.service.Query;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.Value;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Work;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Fetch, query and update, and the two calls for legacy counters. */
final class DataTypeCalls {
    private final Service service;
    private final DataTypeService dataTypes;

    DataTypeCalls(Service service) {
        this.service = service;
        this.dataTypes = service.dataTypes();
    }

    /** A fetch is a query with no selection, field for field, so one decoding serves both. */
    Work fetch(DtQueryReq request) {
        return read(request, Query.WHOLE, (value, elements) -> {
            DtFetchResp.Builder reply = DtFetchResp.newBuilder().setType(Values.typeOf(value));
            Bytes context = value.context();
            if (value.found()) reply.setValue(Values.toWire(value, elements));
            if (value.found() && context != null && request.getIncludeContext() && Kinds.hasContext(value.kind())) {
                reply.setContext(string(context));
            }
            return PbAnswer.of(MessageCode.DT_FETCH_RESP, reply.build());
        });
    }

    Work query(DtQueryReq request) {
        Query query = new Query(
                Operations.fields(request.getPathList()),
                Operations.fields(request.getFieldsList()),
                request.getMembersList().stream().map(Wire::bytes).toList(),
                bytes(request.hasStart(), request.getStart()),
                bytes(request.hasEnd(), request.getEnd()),
                request.getReverse(),
                unsigned(request.hasMaxResults(), request.getMaxResults()),
                bytes(request.hasContinuation(), request.getContinuation()),
                request.getCount(),
                request.getContextOnly());
        query.checkContextWanted(request.getIncludeContext());
        return read(request, query, (value, elements) -> {
            DtQueryResp.Builder reply =
                    DtQueryResp.newBuilder().setType(Values.typeOf(value)).setFound(value.found());
            Bytes context = value.context();
            Bytes continuation = value.continuation();
            if (context != null && request.getIncludeContext()) reply.setContext(string(context));
            if (continuation != null) reply.setContinuation(string(continuation));
            if (query.count()) reply.setCount(value.count());
            else if (value.found() && !query.contextOnly()) reply.setValue(Values.toWire(value, elements));
            return PbAnswer.of(MessageCode.DT_QUERY_RESP, reply.build());
        });
    }

    private Work read(DtQueryReq request, Query query, BiFunction<Value, List<Element>, Answer> answer) {
        Key key = Wire.key(true, request.getType(), request.getBucket(), request.getKey());
        Options options = new Options();
        options.r = quorum(request.hasR(), request.getR());
        options.pr = quorum(request.hasPr(), request.getPr());
        options.nodeConfirms = quorum(request.hasNodeConfirms(), request.getNodeConfirms());
        options.basicQuorum = flag(request.hasBasicQuorum(), request.getBasicQuorum());
        options.notfoundOk = flag(request.hasNotfoundOk(), request.getNotfoundOk());
        options.sloppyQuorum = flag(request.hasSloppyQuorum(), request.getSloppyQuorum());
        options.nVal = unsigned(request.hasNVal(), request.getNVal());
        options.timeoutMillis = Integer.toUnsignedLong(request.getTimeout());
        options.atLeast = bytes(request.getAtLeast());
        return Work.reading(
                key,
                () -> dataTypes
                        .read(key, query, options)
                        .thenCompose(
                                value -> dataTypes.gather(value).thenApply(elements -> answer.apply(value, elements))));
    }

    Work update(DtUpdateReq request) {
        Key key = new Key(
                Wire.bucket(true, request.getType(), request.getBucket()),
                request.hasKey() ? bytes(request.getKey()) : service.newKeyName());
        Options options = new Options();
        options.w = quorum(request.hasW(), request.getW());
        options.dw = quorum(request.hasDw(), request.getDw());
        options.pw = quorum(request.hasPw(), request.getPw());
        options.nodeConfirms = quorum(request.hasNodeConfirms(), request.getNodeConfirms());
        options.sloppyQuorum = flag(request.hasSloppyQuorum(), request.getSloppyQuorum());
        options.nVal = unsigned(request.hasNVal(), request.getNVal());
        options.timeoutMillis = Integer.toUnsignedLong(request.getTimeout());
        options.returnContext = request.getReturnContext();
        Kind kind = Operations.kindOf(request.getOp());
        Update update = new Update(
                kind, Operations.read(request.getOp(), kind), bytes(request.getContext()), request.getReturnBody());
        return Work.updating(
                key,
                dataTypes.commutes(key, update),
                () -> dataTypes
                        .update(key, update, options)
                        .thenCompose(updated -> withValue(key, updated, value -> {
                            DtUpdateResp.Builder reply = DtUpdateResp.newBuilder();
                            if (!request.hasKey()) {
                                reply.setKey(string(key.name()));
                                // Basho's Node client fails on a reply that has a key and no count. A new counter
                                // stands at its first amount.
                                if (update.operation() instanceof Operation.Increment first)
                                    reply.setCounterValue(first.amount());
                            }
                            boolean contextGoesWithBody =
                                    update.returnBody() && request.getIncludeContext() && Kinds.hasContext(kind);
                            if (contextGoesWithBody || request.getReturnContext())
                                reply.setContext(string(updated.context()));
                            if (value.hasCounterValue()) reply.setCounterValue(value.getCounterValue());
                            if (value.hasHllValue()) reply.setHllValue(value.getHllValue());
                            reply.addAllSetValue(value.getSetValueList())
                                    .addAllGsetValue(value.getGsetValueList())
                                    .addAllMapValue(value.getMapValueList());
                            return PbAnswer.of(MessageCode.DT_UPDATE_RESP, reply.build());
                        })));
    }

    /** Answers with the value that an update left, which is empty unless it was asked for. */
    private CompletableFuture<Answer> withValue(Key key, Updated updated, Function<DtValue, Answer> answer) {
        Value value = updated.value();
        if (value == null) return CompletableFuture.completedFuture(answer.apply(DtValue.getDefaultInstance()));
        return RequestException.readBack(
                        key, dataTypes.gather(value).thenApply(elements -> Values.toWire(value, elements)))
                .thenApply(answer);
    }

    Work getCounter(RpbCounterGetReq request) {
        Key key = Wire.key(false, ByteString.EMPTY, request.getBucket(), request.getKey());
        Options options = new Options();
        options.r = quorum(request.hasR(), request.getR());
        options.pr = quorum(request.hasPr(), request.getPr());
        options.nodeConfirms = quorum(request.hasNodeConfirms(), request.getNodeConfirms());
        options.basicQuorum = flag(request.hasBasicQuorum(), request.getBasicQuorum());
        options.notfoundOk = flag(request.hasNotfoundOk(), request.getNotfoundOk());
        return Work.reading(
                key,
                () -> dataTypes.read(key, Query.WHOLE, options).thenApply(value -> {
                    RpbCounterGetResp.Builder reply = RpbCounterGetResp.newBuilder();
                    if (value.found()) reply.setValue(Values.exact(value.number()));
                    return PbAnswer.of(MessageCode.COUNTER_GET_RESP, reply.build());
                }));
    }

    Work updateCounter(RpbCounterUpdateReq request) {
        Key key = Wire.key(false, ByteString.EMPTY, request.getBucket(), request.getKey());
        Options options = new Options();
        options.w = quorum(request.hasW(), request.getW());
        options.dw = quorum(request.hasDw(), request.getDw());
        options.pw = quorum(request.hasPw(), request.getPw());
        options.nodeConfirms = quorum(request.hasNodeConfirms(), request.getNodeConfirms());
        Update update =
                new Update(Kind.COUNTER, new Operation.Increment(request.getAmount()), null, request.getReturnvalue());
        return Work.updating(
                key,
                dataTypes.commutes(key, update),
                () -> dataTypes
                        .update(key, update, options)
                        .thenCompose(updated -> withValue(key, updated, value -> {
                            RpbCounterUpdateResp.Builder reply = RpbCounterUpdateResp.newBuilder();
                            if (value.hasCounterValue()) reply.setValue(value.getCounterValue());
                            return PbAnswer.of(MessageCode.COUNTER_UPDATE_RESP, reply.build());
                        })));
    }
}
