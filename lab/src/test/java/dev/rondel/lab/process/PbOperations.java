package dev.rondel.lab.process;

import static dev.rondel.pb.MessageCode.ADMIN_REQ;
import static dev.rondel.pb.MessageCode.COUNTER_GET_REQ;
import static dev.rondel.pb.MessageCode.COUNTER_UPDATE_REQ;
import static dev.rondel.pb.MessageCode.COVERAGE_REQ;
import static dev.rondel.pb.MessageCode.DEL_REQ;
import static dev.rondel.pb.MessageCode.DT_FETCH_REQ;
import static dev.rondel.pb.MessageCode.DT_QUERY_REQ;
import static dev.rondel.pb.MessageCode.DT_UPDATE_REQ;
import static dev.rondel.pb.MessageCode.GET_BUCKET_REQ;
import static dev.rondel.pb.MessageCode.GET_BUCKET_TYPE_REQ;
import static dev.rondel.pb.MessageCode.GET_PREFLIST_REQ;
import static dev.rondel.pb.MessageCode.GET_REQ;
import static dev.rondel.pb.MessageCode.INDEX_REQ;
import static dev.rondel.pb.MessageCode.LIST_BUCKETS_REQ;
import static dev.rondel.pb.MessageCode.LIST_KEYS_REQ;
import static dev.rondel.pb.MessageCode.PUT_REQ;
import static dev.rondel.pb.MessageCode.RESET_BUCKET_REQ;
import static dev.rondel.pb.MessageCode.SET_BUCKET_REQ;
import static dev.rondel.pb.MessageCode.SET_BUCKET_TYPE_REQ;
import static dev.rondel.pb.MessageCode.TXN_READ_REQ;
import static dev.rondel.pb.MessageCode.TXN_SCAN_REQ;
import static dev.rondel.pb.MessageCode.TXN_STATUS_REQ;
import static dev.rondel.pb.MessageCode.TXN_WRITE_REQ;

import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import dev.rondel.pb.AdminReq;
import dev.rondel.pb.Connection;
import dev.rondel.pb.DtFetchReq;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.Frame;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbCounterGetReq;
import dev.rondel.pb.RpbCounterUpdateReq;
import dev.rondel.pb.RpbCoverageReq;
import dev.rondel.pb.RpbDelReq;
import dev.rondel.pb.RpbErrorResp;
import dev.rondel.pb.RpbGetBucketKeyPreflistReq;
import dev.rondel.pb.RpbGetBucketReq;
import dev.rondel.pb.RpbGetBucketTypeReq;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.pb.RpbIndexReq;
import dev.rondel.pb.RpbListBucketsReq;
import dev.rondel.pb.RpbListKeysReq;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.RpbResetBucketReq;
import dev.rondel.pb.RpbSetBucketReq;
import dev.rondel.pb.RpbSetBucketTypeReq;
import dev.rondel.pb.TxnReadReq;
import dev.rondel.pb.TxnScanReq;
import dev.rondel.pb.TxnStatusReq;
import dev.rondel.pb.TxnWriteReq;
import dev.rondel.txn.TxnId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A request for each PB call that needs a grant. Each is answered in one frame, as its bucket is small or empty. */
final class PbOperations {
    private static final String KEY = "bucket: 'pb' key: 'k' ";
    private static final String SET = "type: 'sets' " + KEY;
    private static final String ROW = "{ type: 'txn' " + KEY + "}";
    private static final String INDEX = "bucket: 'empty' qtype: eq key: 'x' ";

    record Operation(String permissions, MessageCode code, Message request) {
        /** Throws if the answer is an error. */
        Frame run(Connection connection) throws IOException {
            connection.send(code, request);
            connection.flush();
            Frame answer = connection.receive();
            if (answer.code() != MessageCode.ERROR_RESP.number()) return answer;
            throw new IOException(code + ": "
                    + answer.parse(RpbErrorResp.parser()).getErrmsg().toStringUtf8());
        }
    }

    private final List<Operation> all = new ArrayList<>();

    private PbOperations() {}

    static List<Operation> all() throws IOException {
        PbOperations table = new PbOperations();
        table.addValues();
        table.addQueries();
        table.addProperties();
        table.addTransactions();
        table.add("rondel.status", ADMIN_REQ, AdminReq.newBuilder(), "words: 'status'");
        table.add("rondel.backup", ADMIN_REQ, AdminReq.newBuilder(), "step: ''");
        return table.all;
    }

    private void addValues() throws IOException {
        add("riak_kv.put", PUT_REQ, RpbPutReq.newBuilder(), KEY + "content { value: 'v' }");
        add("riak_kv.put", PUT_REQ, RpbPutReq.newBuilder(), "bucket: 'pb' content { value: 'v' }");
        add("riak_kv.get", GET_REQ, RpbGetReq.newBuilder(), KEY);
        add("riak_kv.delete", DEL_REQ, RpbDelReq.newBuilder(), KEY);
        add("riak_kv.get_preflist", GET_PREFLIST_REQ, RpbGetBucketKeyPreflistReq.newBuilder(), KEY);
        add("riak_kv.put", DT_UPDATE_REQ, DtUpdateReq.newBuilder(), SET + "op { set_op { adds: 'x' } }");
        add("riak_kv.get", DT_FETCH_REQ, DtFetchReq.newBuilder(), SET);
        add("riak_kv.get", DT_QUERY_REQ, DtQueryReq.newBuilder(), SET);
        add("riak_kv.put", COUNTER_UPDATE_REQ, RpbCounterUpdateReq.newBuilder(), "bucket: 'pb' key: 'n' amount: 1");
        add("riak_kv.get", COUNTER_GET_REQ, RpbCounterGetReq.newBuilder(), "bucket: 'pb' key: 'n'");
    }

    private void addQueries() throws IOException {
        add("riak_kv.list_buckets", LIST_BUCKETS_REQ, RpbListBucketsReq.newBuilder(), "");
        add("riak_kv.list_keys", LIST_KEYS_REQ, RpbListKeysReq.newBuilder(), "bucket: 'empty'");
        add("riak_kv.index", INDEX_REQ, RpbIndexReq.newBuilder(), INDEX + "index: 'a_bin'");
        add(
                "riak_kv.index,riak_kv.get",
                INDEX_REQ,
                RpbIndexReq.newBuilder(),
                INDEX + "index: '$key' return_body: true");
        add("riak_kv.index", COVERAGE_REQ, RpbCoverageReq.newBuilder(), "bucket: 'pb'");
    }

    private void addProperties() throws IOException {
        add("riak_core.get_bucket", GET_BUCKET_REQ, RpbGetBucketReq.newBuilder(), "bucket: 'pb'");
        add("riak_core.set_bucket", SET_BUCKET_REQ, RpbSetBucketReq.newBuilder(), "bucket: 'pb' props { r: 1 }");
        add("riak_core.set_bucket", RESET_BUCKET_REQ, RpbResetBucketReq.newBuilder(), "bucket: 'pb'");
        add("riak_core.get_bucket_type", GET_BUCKET_TYPE_REQ, RpbGetBucketTypeReq.newBuilder(), "type: 'sets'");
        add(
                "riak_core.set_bucket_type",
                SET_BUCKET_TYPE_REQ,
                RpbSetBucketTypeReq.newBuilder(),
                "type: 'sets' props { r: 1 }");
    }

    private void addTransactions() throws IOException {
        TxnId id = TxnId.random(System.currentTimeMillis() * 1000, new SplittableRandom(1));
        addWrite("riak_kv.put", "ops { action: CREATE key %s content { value: 'v' } }".formatted(ROW));
        addWrite("riak_kv.put", "ops { action: UPDATE key %s content { value: 'w' } }".formatted(ROW));
        addWrite(
                "riak_kv.get,riak_kv.delete",
                "ops { action: HOLD key { type: 'txn' bucket: 'pb' key: 'held' } } ops { action: DELETE key %s }"
                        .formatted(ROW));
        add("riak_kv.get", TXN_READ_REQ, TxnReadReq.newBuilder(), "keys " + ROW);
        add("riak_kv.put", TXN_STATUS_REQ, TxnStatusReq.newBuilder(), "id: '%s'".formatted(id));
        add("riak_kv.get,riak_kv.list_keys", TXN_SCAN_REQ, TxnScanReq.newBuilder(), "type: 'txn' bucket: 'pb'");
    }

    private void addWrite(String permissions, String text) throws IOException {
        add(permissions, TXN_WRITE_REQ, TxnWriteReq.newBuilder().setCondition(1), text);
    }

    private void add(String permissions, MessageCode code, Message.Builder request, String text) throws IOException {
        TextFormat.merge(text, request);
        all.add(new Operation(permissions, code, request.build()));
    }
}
