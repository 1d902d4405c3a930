package dev.rondel.lab.fuzz;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.formats.Client;
import dev.rondel.lab.formats.Door;
import dev.rondel.pb.MessageCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** What a client sends to the PB port: one message, which is given its length, or, after a 0, frames as they are. */
final class PbTarget implements Target {
    private static final String OBJECT = "type:'plain' bucket:'b' key:'ann'";
    private static final String MAP_OP =
            "map_op{removes{name:'in' type:MAP} updates{field{name:'n' type:COUNTER} counter_op{increment:1}}"
                    + " updates{field{name:'m' type:MAP} map_op{updates{field{name:'f' type:FLAG} flag_op:ENABLE}"
                    + " updates{field{name:'r' type:REGISTER} register_op:'x'} updates{field{name:'s' type:SET} set_op{adds:'x'}}}}}";

    /** A code, the class of its message, and the message. */
    private static final String REQUESTS = """
            SET_CLIENT_ID_REQ RpbSetClientIdReq client_id:'me'
            GET_REQ RpbGetReq OBJECT
            GET_REQ RpbGetReq type:'txn' bucket:'b' key:'a'
            PUT_REQ RpbPutReq OBJECT content{value:'v' content_type:'a/b' links{bucket:'b' key:'k' tag:'t'} usermeta{key:'k' value:'v'} indexes{key:'n_int' value:'1'}}
            PUT_REQ RpbPutReq type:'txn' bucket:'b' key:'a' content{value:'v'}
            PUT_REQ RpbPutReq type:'blobs' bucket:'b' content{value:'v' deleted:false}
            DEL_REQ RpbDelReq OBJECT
            GET_PREFLIST_REQ RpbGetBucketKeyPreflistReq OBJECT
            LIST_BUCKETS_REQ RpbListBucketsReq type:'plain'
            LIST_KEYS_REQ RpbListKeysReq type:'sets_hashed' bucket:'b'
            INDEX_REQ RpbIndexReq type:'plain' bucket:'b' index:'age_int' qtype:range range_min:'-9' range_max:'99'
            INDEX_REQ RpbIndexReq type:'plain' bucket:'b' index:'$key' qtype:range range_min:'a' range_max:'z' term_regex:'(a|b){1,2}'
            INDEX_REQ RpbIndexReq type:'plain' bucket:'b' index:'$bucket' qtype:eq key:'b' cover_context:'SLICE'
            COVERAGE_REQ RpbCoverageReq type:'plain' bucket:'b' replace_cover:'SLICE' unavailable_cover:'SLICE'
            COVERAGE_REQ RpbCoverageReq bucket:'b'
            GET_BUCKET_REQ RpbGetBucketReq bucket:'b'
            SET_BUCKET_REQ RpbSetBucketReq bucket:'b' props{n_val:2 r:1 allow_mult:true precommit{modfun{module:'m' function:'f'}}}
            RESET_BUCKET_REQ RpbResetBucketReq bucket:'untyped'
            GET_BUCKET_TYPE_REQ RpbGetBucketTypeReq type:'txn'
            SET_BUCKET_TYPE_REQ RpbSetBucketTypeReq type:'hlls_reference' props{hll_precision:4 w:4294967291}
            COUNTER_UPDATE_REQ RpbCounterUpdateReq bucket:'untyped' key:'k' amount:9223372036854775000
            COUNTER_GET_REQ RpbCounterGetReq bucket:'untyped' key:'k'
            DT_FETCH_REQ DtFetchReq type:'maps_hashed' bucket:'b' key:'k'
            DT_QUERY_REQ DtQueryReq type:'maps_reference' bucket:'b' key:'k' path{name:'in' type:MAP}
            DT_QUERY_REQ DtQueryReq type:'sets_hashed' bucket:'b' key:'k' max_results:1
            DT_UPDATE_REQ DtUpdateReq type:'maps_hashed' bucket:'b' key:'k' op{MAP_OP}
            DT_UPDATE_REQ DtUpdateReq type:'sets_versioned' bucket:'b' key:'k' op{set_op{adds:'x' removes:'a'}}
            DT_UPDATE_REQ DtUpdateReq type:'hlls_reference' bucket:'b' op{hll_op{adds:'x'}}
            TXN_READ_REQ TxnReadReq keys{type:'txn' bucket:'b' key:'a'} keys{type:'maps_versioned' bucket:'b' key:'k'}
            TXN_WRITE_REQ TxnWriteReq condition:1800000050000000 ops{action:UPDATE key{type:'txn' bucket:'b' key:'a'} content{value:'v'}} ops{action:UPDATE key{type:'maps_versioned' bucket:'b' key:'k'} dt_op{MAP_OP}}
            TXN_STATUS_REQ TxnStatusReq id:'01a3185c-7000-7000-8000-000000000000'
            TXN_SCAN_REQ TxnScanReq type:'txn' bucket:'b'
            TXN_SCAN_REQ TxnScanReq type:'maps_versioned' bucket:'b' as_json:true
            ADMIN_REQ AdminReq words:['bucket-type','create','t','{"props":{"datatype":"map","placement":"hashed","shards":2}}']
            ADMIN_REQ AdminReq words:['dataset','create','d','txn/b,txn/c','1800000050000000']
            ADMIN_REQ AdminReq words:['cluster','replace','a@sim','c@sim:1']
            ADMIN_REQ AdminReq words:['transfer-limit','a@sim','2']
            ADMIN_REQ AdminReq step:'\\0\\1\\4\\1' words:''
            ADMIN_REQ AdminReq step:'\\0\\1\\5\\1\\13\\5plain\\1bann' words:''
            """;

    private final Door door = new WatchedDoor();

    @Override
    public List<Bytes> seeds() throws IOException {
        String slice = TextFormat.escapeBytes(
                Base64.getDecoder().decode(Filled.CLUSTER.held().getProperty("slice")));
        List<Bytes> seeds = new ArrayList<>();
        for (String line : REQUESTS.lines().toList()) {
            String[] words = line.replace("OBJECT", OBJECT)
                    .replace("MAP_OP", MAP_OP)
                    .replace("SLICE", slice)
                    .split(" ", 3);
            MessageCode code = MessageCode.valueOf(words[0]);
            Message request = TextFormat.parse(words[2], messageClass(words[1]));
            seeds.add(Client.message(code, request));
            for (FieldDescriptor field : request.getDescriptorForType().getFields()) {
                if (!field.isRepeated() && !request.hasField(field))
                    seeds.add(Client.message(
                            code,
                            request.toBuilder().setField(field, valueFor(field)).build()));
            }
        }
        Bytes pipelined = Bytes.EMPTY;
        for (int code : List.of(1, 3, 7, 170, 255))
            pipelined = pipelined.concat(Client.frame(Bytes.EMPTY.append(code)));
        seeds.add(pipelined.concat(Client.frame(seeds.get(1))));
        return seeds;
    }

    private static Class<? extends Message> messageClass(String name) {
        try {
            return Class.forName("dev.rondel.pb." + name).asSubclass(Message.class);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    private static Object valueFor(FieldDescriptor field) {
        return switch (field.getJavaType()) {
            case BOOLEAN -> !(Boolean) field.getDefaultValue();
            case INT -> 1;
            case LONG -> 1_800_000_050_000_000L;
            case STRING -> "early";
            case BYTE_STRING -> ByteString.copyFromUtf8("b");
            default -> field.getEnumType().getValues().get(1);
        };
    }

    @Override
    public boolean accepts(Bytes input) {
        Bytes answer =
                door.exchange(Door.Protocol.PB, input.isEmpty() || input.at(0) == 0 ? input : Client.frame(input));
        return answer.length() > Integer.BYTES && answer.at(Integer.BYTES) != 0;
    }

    @Override
    public long allowanceBytes() {
        return WatchedDoor.ALLOWANCE_BYTES;
    }
}
