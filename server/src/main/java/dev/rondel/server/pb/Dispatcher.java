package dev.rondel.server.pb;

import com.google.protobuf.ByteString;
import dev.rondel.pb.AdminReq;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbCounterGetReq;
import dev.rondel.pb.RpbCounterUpdateReq;
import dev.rondel.pb.RpbCoverageReq;
import dev.rondel.pb.RpbDelReq;
import dev.rondel.pb.RpbGetBucketKeyPreflistReq;
import dev.rondel.pb.RpbGetBucketReq;
import dev.rondel.pb.RpbGetBucketTypeReq;
import dev.rondel.pb.RpbGetClientIdResp;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbGetServerInfoResp;
import dev.rondel.pb.RpbIndexReq;
import dev.rondel.pb.RpbListBucketsReq;
import dev.rondel.pb.RpbListKeysReq;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.RpbResetBucketReq;
import dev.rondel.pb.RpbSetBucketReq;
import dev.rondel.pb.RpbSetBucketTypeReq;
import dev.rondel.pb.RpbSetClientIdReq;
import dev.rondel.pb.TxnReadReq;
import dev.rondel.pb.TxnScanReq;
import dev.rondel.pb.TxnStatusReq;
import dev.rondel.pb.TxnWriteReq;
import dev.rondel.server.admin.Admin;
import dev.rondel.server.security.Need;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.Unsupported;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Work;
import java.io.IOException;

/** Finds the work for each message code, and serves the calls that concern the connection or the node. */
final class Dispatcher {
    private static final int MAX_CLIENT_ID_BYTES = 1024;

    private final Service service;
    private final AdminCalls admin;
    private final ObjectCalls objects;
    private final DataTypeCalls dataTypes;
    private final QueryCalls queries;
    private final PropertyCalls properties;
    private final TransactionCalls transactions;
    private ByteString clientId = ByteString.copyFrom(new byte[Integer.BYTES]);

    Dispatcher(Service service, Admin admin) {
        this.service = service;
        this.admin = new AdminCalls(admin);
        this.objects = new ObjectCalls(service);
        this.dataTypes = new DataTypeCalls(service);
        this.queries = new QueryCalls(service);
        this.properties = new PropertyCalls(service);
        this.transactions = new TransactionCalls(service);
    }

    Work workFor(int number, Decoding body) throws IOException {
        MessageCode code = MessageCode.of(number);
        if (code == null) throw refusalOf(number);
        return switch (code) {
            case GET_REQ -> objects.get(body.as(RpbGetReq.parser(), RpbGetReq::getDescriptor));
            case PUT_REQ -> objects.put(body.as(RpbPutReq.parser(), RpbPutReq::getDescriptor));
            case DEL_REQ -> objects.delete(body.as(RpbDelReq.parser(), RpbDelReq::getDescriptor));
            case GET_PREFLIST_REQ ->
                objects.preflist(
                        body.as(RpbGetBucketKeyPreflistReq.parser(), RpbGetBucketKeyPreflistReq::getDescriptor));
            case DT_FETCH_REQ -> dataTypes.fetch(body.as(DtQueryReq.parser(), DtQueryReq::getDescriptor));
            case DT_QUERY_REQ -> dataTypes.query(body.as(DtQueryReq.parser(), DtQueryReq::getDescriptor));
            case DT_UPDATE_REQ -> dataTypes.update(body.as(DtUpdateReq.parser(), DtUpdateReq::getDescriptor));
            case COUNTER_GET_REQ ->
                dataTypes.getCounter(body.as(RpbCounterGetReq.parser(), RpbCounterGetReq::getDescriptor));
            case COUNTER_UPDATE_REQ ->
                dataTypes.updateCounter(body.as(RpbCounterUpdateReq.parser(), RpbCounterUpdateReq::getDescriptor));
            case TXN_READ_REQ -> transactions.read(body.as(TxnReadReq.parser(), TxnReadReq::getDescriptor));
            case TXN_WRITE_REQ -> transactions.write(body.as(TxnWriteReq.parser(), TxnWriteReq::getDescriptor));
            case TXN_STATUS_REQ -> transactions.status(body.as(TxnStatusReq.parser(), TxnStatusReq::getDescriptor));
            case TXN_SCAN_REQ -> transactions.scan(body.as(TxnScanReq.parser(), TxnScanReq::getDescriptor));
            case GET_BUCKET_REQ ->
                properties.getBucket(body.as(RpbGetBucketReq.parser(), RpbGetBucketReq::getDescriptor));
            case SET_BUCKET_REQ ->
                properties.setBucket(body.as(RpbSetBucketReq.parser(), RpbSetBucketReq::getDescriptor));
            case RESET_BUCKET_REQ ->
                properties.resetBucket(body.as(RpbResetBucketReq.parser(), RpbResetBucketReq::getDescriptor));
            case GET_BUCKET_TYPE_REQ ->
                properties.getType(body.as(RpbGetBucketTypeReq.parser(), RpbGetBucketTypeReq::getDescriptor));
            case SET_BUCKET_TYPE_REQ ->
                properties.setType(body.as(RpbSetBucketTypeReq.parser(), RpbSetBucketTypeReq::getDescriptor));
            case LIST_BUCKETS_REQ ->
                queries.buckets(body.as(RpbListBucketsReq.parser(), RpbListBucketsReq::getDescriptor));
            case LIST_KEYS_REQ -> queries.keys(body.as(RpbListKeysReq.parser(), RpbListKeysReq::getDescriptor));
            case INDEX_REQ -> queries.index(body.as(RpbIndexReq.parser(), RpbIndexReq::getDescriptor));
            case COVERAGE_REQ -> queries.coverage(body.as(RpbCoverageReq.parser(), RpbCoverageReq::getDescriptor));
            case RING_REQ -> RingCall.of(service);
            case PING_REQ -> Work.answering(Need.LOGIN, PbAnswer.empty(MessageCode.PING_RESP));
            case GET_SERVER_INFO_REQ -> Work.local(Need.LOGIN, this::serverInfo);
            case GET_CLIENT_ID_REQ -> Work.local(Need.LOGIN, this::clientId);
            case SET_CLIENT_ID_REQ ->
                setClientId(body.as(RpbSetClientIdReq.parser(), RpbSetClientIdReq::getDescriptor));
            case ADMIN_REQ -> admin.run(body.as(AdminReq.parser(), AdminReq::getDescriptor));
            default -> throw refusalOf(number);
        };
    }

    private static RequestException refusalOf(int code) {
        return switch (code) {
            case 23 -> Errors.unsupported(Unsupported.MAP_REDUCE);
            case 27, 54, 56, 57, 58, 60 -> Errors.unsupported(Unsupported.SEARCH);
            case 90, 92, 94, 96, 98, 100, 104 -> Errors.unsupported(Unsupported.TIME_SERIES);
            case 255 -> RequestException.invalid("Security not enabled; STARTTLS not allowed.");
            default -> RequestException.invalid("Unknown message code: " + code);
        };
    }

    private Answer serverInfo() {
        RpbGetServerInfoResp.Builder info = RpbGetServerInfoResp.newBuilder()
                .setNode(ByteString.copyFromUtf8(service.node().toString()))
                .setServerVersion(ByteString.copyFromUtf8(Service.RIAK_VERSION));
        return PbAnswer.of(MessageCode.GET_SERVER_INFO_RESP, info.build());
    }

    private Answer clientId() {
        return PbAnswer.of(
                MessageCode.GET_CLIENT_ID_RESP,
                RpbGetClientIdResp.newBuilder().setClientId(clientId).build());
    }

    private Work setClientId(RpbSetClientIdReq request) {
        if (request.getClientId().size() > MAX_CLIENT_ID_BYTES)
            throw RequestException.invalid("a client id may take at most %d bytes".formatted(MAX_CLIENT_ID_BYTES));
        return Work.local(Need.LOGIN, () -> {
            // A copy, so that the connection does not keep the whole frame.
            clientId = ByteString.copyFrom(request.getClientId().asReadOnlyByteBuffer());
            return PbAnswer.empty(MessageCode.SET_CLIENT_ID_RESP);
        });
    }
}
