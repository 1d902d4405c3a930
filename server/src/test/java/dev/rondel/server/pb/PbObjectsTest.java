package dev.rondel.server.pb;

import static dev.rondel.server.pb.PbClient.errorOf;
import static dev.rondel.server.pb.PbClient.parse;
import static dev.rondel.server.pb.PbClient.quoted;
import static dev.rondel.server.pb.PbClient.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.rondel.pb.AdminReq;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Quorums;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbGetBucketKeyPreflistReq;
import dev.rondel.pb.RpbGetBucketKeyPreflistResp;
import dev.rondel.pb.RpbGetBucketReq;
import dev.rondel.pb.RpbGetBucketResp;
import dev.rondel.pb.RpbGetBucketTypeReq;
import dev.rondel.pb.RpbGetClientIdResp;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbGetServerInfoResp;
import dev.rondel.pb.RpbPutResp;
import dev.rondel.pb.RpbResetBucketReq;
import dev.rondel.pb.RpbSetBucketReq;
import dev.rondel.pb.RpbSetBucketTypeReq;
import dev.rondel.pb.RpbSetClientIdReq;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Failure.Reason;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.WriteOptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PbObjectsTest extends PbFixture {
    private static final String KEY = "type:'plain' bucket:'b' key:'k' ";

    private RpbPutResp put(String value, String more) throws IOException {
        return client.put(KEY + "content{value:'" + value + "'} " + more);
    }

    private List<String> values() throws IOException {
        return client.get(KEY).getContentList().stream()
                .map(content ->
                        content.getDeleted() ? "deleted" : content.getValue().toStringUtf8())
                .toList();
    }

    private String vclock() throws IOException {
        return "vclock:" + quoted(client.get(KEY + "deletedvclock:true").getVclock());
    }

    @Test
    void keepsValueAndMetadata() throws IOException {
        String content =
                "value:'\\377v' content_type:'a/b' charset:'' content_encoding:'gzip' links{bucket:'x' key:'y' tag:'t'} usermeta{key:'m' value:'1'}";
        assertThat(client.get(KEY).toByteArray()).isEmpty();
        assertThat(client.put(KEY + "content{" + content + "}").toByteArray()).isEmpty();

        RpbContent stored = client.get(KEY).getContent(0);
        assertThat(stored.toBuilder()
                        .clearVtag()
                        .clearLastMod()
                        .clearLastModUsecs()
                        .build())
                .isEqualTo(parse(RpbContent.class, content));
        assertThat(stored.getVtag().toStringUtf8()).matches("[0-9A-Za-z]{22}");
        assertThat(stored.getLastMod()).isGreaterThan(1_600_000_000);
        assertThat(client.get(KEY + "head:true").getContent(0))
                .isEqualTo(stored.toBuilder().setValue(ByteString.EMPTY).build());
    }

    @Test
    void keepsSiblingsUntilAVclockCoversThem() throws IOException {
        put("a", "");
        RpbPutResp both = put("b", "vclock:'' return_body:true");
        assertThat(both.getContentList())
                .extracting(RpbContent::getVtag)
                .hasSize(2)
                .doesNotHaveDuplicates();

        RpbPutResp resolved = put("c", "return_head:true return_body:true vclock:" + quoted(both.getVclock()));
        assertThat(resolved.getContentList()).extracting(RpbContent::getValue).containsExactly(ByteString.EMPTY);
        assertThat(values()).containsExactly("c");
        assertThat(client.get(KEY + "if_modified:" + quoted(resolved.getVclock())))
                .isEqualTo(RpbGetResp.newBuilder()
                        .setUnchanged(true)
                        .setVclock(resolved.getVclock())
                        .build());
        assertThat(client.get(KEY + "if_modified:" + quoted(both.getVclock())).getContentCount())
                .isOne();
    }

    @Test
    void makesAKeyWhenGivenNone() throws IOException {
        ByteString key = client.put("bucket:'b' content{value:'v'}").getKey();
        assertThat(key.toStringUtf8()).matches("[0-9A-Za-z]{27}");
        assertThat(client.get("bucket:'b' key:" + quoted(key)).getContentCount())
                .isOne();
    }

    @Test
    void deletesWithAndWithoutAVclock() throws IOException {
        client.delete(KEY);
        assertThat(client.get(KEY + "deletedvclock:true").toByteArray()).isEmpty();
        put("a", "");
        client.delete(KEY + "vclock:''");
        assertThat(client.get(KEY).toByteArray()).isEmpty();

        put("b", vclock());
        String stale = vclock();
        put("c", stale);
        client.delete(KEY + stale);
        assertThat(values()).containsExactly("c", "deleted");
    }

    @Test
    void checksConditions() throws IOException {
        assertThat(errorOf(() -> put("x", "if_not_modified:true"))).isEqualTo("notfound");
        put("a", "if_none_match:true");
        assertThat(errorOf(() -> put("x", "if_none_match:true"))).isEqualTo("match_found");
        String first = vclock();
        put("b", "if_not_modified:true " + first);
        assertThat(errorOf(() -> put("x", "if_not_modified:true " + first))).isEqualTo("modified");
        client.delete(KEY);
        put("c", "if_none_match:true");
        assertThat(values()).containsExactly("c");
    }

    @Test
    void onlyIfAbsentNeverReplacesAValueThatItsReadMissed() throws IOException {
        String untyped = "bucket:'missed' key:'k' ";
        client.put(untyped + "content{value:'old'}");
        String create = untyped + "content{value:'new'} if_none_match:true";

        node.run(() -> node.database().readFailure = Failure.of(Reason.OVERLOAD));
        assertThat(errorOf(() -> client.put(create))).isEqualTo("overload");
        node.run(() -> node.database().readFailure = Failure.of(Reason.TIMEOUT));
        client.put(create);

        node.run(() -> node.database().readFailure = null);
        assertThat(client.get(untyped).getContentList())
                .map(content -> content.getValue().toStringUtf8())
                .containsExactlyInAnyOrder("old", "new");
    }

    @Test
    void aTransactionalDataTypeIsDeletedUnderItsCurrentContextOnly() throws IOException {
        String map = "type:'txnmaps' bucket:'b' key:'k' ";
        String increment =
                map + "return_context:true op{map_op{updates{field{name:'n' type:COUNTER} counter_op{increment:1}}}}";
        String stale = "vclock:" + quoted(client.update(increment).getContext());
        String current = "vclock:" + quoted(client.update(increment).getContext());

        assertThat(errorOf(() -> client.delete(map + stale))).isEqualTo("failed");
        client.delete(map + current);
        assertThat(client.fetch(map).hasValue()).isFalse();
    }

    @Test
    void asisDoesNothingUnderTheCurrentVclock() throws IOException {
        put("a", "asis:true");
        put("b", "asis:true " + vclock());
        assertThat(values()).containsExactly("a");
    }

    @Test
    void normalizesAndChecksIndexes() throws IOException {
        String entries =
                "indexes{key:'Age_INT' value:'+007'} indexes{key:'age_int' value:'7'} indexes{key:'age_int' value:'-00'} indexes{key:'n_bin' value:'X'}";
        assertThat(client.put(KEY + "return_body:true content{value:'' " + entries + "}")
                        .getContent(0)
                        .getIndexesList())
                .extracting(PbClient::text)
                .containsExactly("key: 'age_int' value: '0'", "key: 'age_int' value: '7'", "key: 'n_bin' value: 'X'");
        assertThat(errorOf(() -> client.put(KEY + "content{value:'' indexes{key:'age' value:'1'}}")))
                .isEqualTo("{precommit_fail,[{unknown_field_type,<<\"age\">>}]}");
        assertThat(errorOf(() -> client.put(KEY + "content{value:'' indexes{key:'a_int' value:'1.5'}}")))
                .isEqualTo("{precommit_fail,[{field_parsing_failed,{<<\"a_int\">>,<<\"1.5\">>}}]}");
    }

    @Test
    void takesOptionsFromRequestThenBucketThenType() throws IOException {
        client.send(32, parse(RpbSetBucketTypeReq.class, "type:'plain' props{n_val:5 r:4 w:4 rw:2 pr:1}"));
        client.receive(22);
        client.send(21, parse(RpbSetBucketReq.class, "type:'plain' bucket:'b' props{r:4294967294 notfound_ok:false}"));
        client.receive(22);

        client.get(KEY + "pr:4294967291");
        assertThat(node.onLoop(() -> node.database().lastRead))
                .isEqualTo(new ReadOptions(5, 1, 1, 0, false, false, true, 60_000, null));
        client.get(
                KEY
                        + "r:4294967292 n_val:2 notfound_ok:true basic_quorum:true sloppy_quorum:false timeout:9000 node_confirms:1");
        assertThat(node.onLoop(() -> node.database().lastRead))
                .isEqualTo(new ReadOptions(2, 2, 1, 1, true, true, false, 9000, null));
        put("v", "dw:0");
        assertThat(node.onLoop(() -> node.database().lastWrite))
                .isEqualTo(new WriteOptions(5, 5, 4, 1, 0, 0, true, 60_000));
        client.delete(KEY);
        assertThat(node.onLoop(() -> List.of(
                        node.database().lastRead.r(), node.database().lastWrite.w())))
                .containsExactly(2, 2);
    }

    @Test
    void refusesWhatIsWrongInRiaksWords() {
        assertThat(errorOf(() -> client.get(KEY + "r:4"))).isEqualTo("{n_val_violation,3}");
        assertThat(errorOf(() -> put("v", "pw:3000000000"))).isEqualTo("{n_val_violation,3}");
        assertThat(errorOf(() -> client.get(KEY + "n_val:7"))).isEqualTo("{n_val_violation,7}");
        assertThat(errorOf(() -> client.get("type:'nope' bucket:'b' key:'k'"))).isEqualTo("no_type");
        assertThat(errorOf(() -> client.get("bucket:'' key:'k'"))).isEqualTo("Bucket cannot be zero-length");
        assertThat(errorOf(() -> client.put("bucket:'b' key:'' content{value:''}")))
                .isEqualTo("Key cannot be zero-length");
        assertThat(errorOf(() -> client.get("type:'' bucket:'b' key:'k'"))).isEqualTo("Type cannot be zero-length");
        assertThat(errorOf(() -> client.get("bucket:'b' key:'" + "k".repeat(65_537) + "'")))
                .contains("limit of 65536");
        assertThat(errorOf(() -> put("v", "vclock:'garbage'"))).startsWith("Error processing incoming message: ");
    }

    @Test
    void wordsTheDataLayersFailures() {
        Map<Failure, String> terms = Map.of(
                Failure.of(Reason.TIMEOUT), "timeout",
                Failure.of(Reason.PW_UNSATISFIED, 3, 2), "{pw_val_unsatisfied,3,2}",
                Failure.of(Reason.INSUFFICIENT_VNODES, 2, 1), "{insufficient_vnodes,1,need,2}",
                Failure.of(Reason.TOO_MANY_SIBLINGS, 100, 101), "{too_many_siblings,101}");
        terms.forEach((failure, term) -> {
            node.run(() -> node.database().writeFailure = failure);
            assertThat(errorOf(() -> put("v", ""))).isEqualTo(term);
        });
    }

    @Test
    void saysThatAWriteWasStoredWhenOnlyReadingItBackFails() throws IOException {
        node.run(() -> node.database().readFailure = Failure.of(Reason.TIMEOUT));
        assertThat(errorOf(() -> put("v", "return_body:true")))
                .isEqualTo("the write to 'k' was stored, but reading it back failed: timeout");
        ReadOptions readBack = node.onLoop(() -> node.database().lastRead);
        assertThat(readBack.r()).isOne();
        assertThat(readBack.atLeast()).isNotNull();
        node.run(() -> node.database().readFailure = null);
        assertThat(values()).containsExactly("v");
    }

    @Test
    void servesProperties() throws IOException {
        RpbGetBucketReq get = parse(RpbGetBucketReq.class, "bucket:'b'");
        RpbBucketProps defaults =
                client.call(19, get, RpbGetBucketResp.parser()).getProps();
        assertThat(text(defaults))
                .contains(
                        "n_val: 3 allow_mult: false",
                        "has_precommit: true",
                        "function: 'chash_std_keyfun'",
                        " r: 4294967293");

        // Clients send back all that they were given.
        RpbBucketProps changed = defaults.toBuilder()
                .setAllowMult(true)
                .setW(Quorums.ALL)
                .setR(1)
                .build();
        client.send(
                21,
                RpbSetBucketReq.newBuilder()
                        .setBucket(get.getBucket())
                        .setProps(changed)
                        .build());
        client.receive(22);
        assertThat(client.call(19, get, RpbGetBucketResp.parser()).getProps()).isEqualTo(changed);
        client.send(29, parse(RpbResetBucketReq.class, "bucket:'b'"));
        client.receive(30);
        assertThat(client.call(19, get, RpbGetBucketResp.parser()).getProps()).isEqualTo(defaults);

        client.send(31, parse(RpbGetBucketTypeReq.class, "type:'hlls'"));
        assertThat(text(client.receive(20).parse(RpbGetBucketResp.parser())))
                .contains("datatype: 'hll'", "hll_precision: 14");
    }

    @Test
    void refusesBadProperties() throws IOException {
        client.send(21, parse(RpbSetBucketReq.class, "bucket:'b' props{n_val:0}"));
        assertThat(errorOf(() -> client.receive(22))).isEqualTo("Invalid bucket properties: [{n_val,not_integer}]");
        client.send(21, parse(RpbSetBucketReq.class, "bucket:'b' props{has_precommit:true precommit{name:'h'}}"));
        assertThat(errorOf(() -> client.receive(22))).contains("commit hooks are not supported");
        client.send(32, parse(RpbSetBucketTypeReq.class, "type:'default' props{n_val:1}"));
        assertThat(errorOf(() -> client.receive(22))).isEqualTo("Invalid bucket properties: no_default_update");
        client.send(19, parse(RpbGetBucketReq.class, "type:'nope' bucket:'b'"));
        assertThat(errorOf(() -> client.receive(20))).isEqualTo("No bucket-type named 'nope'");
        client.send(31, parse(RpbGetBucketTypeReq.class, "type:'nope'"));
        assertThat(errorOf(() -> client.receive(20))).isEqualTo("Invalid bucket type: <<\"nope\">>");
    }

    @Test
    void tellsOfTheNode() throws IOException {
        client.send(7, new byte[0]);
        assertThat(text(client.receive(8).parse(RpbGetServerInfoResp.parser())))
                .isEqualTo("node: 'solo@127.0.0.1' server_version: '3.2.0'");
        client.send(3, new byte[0]);
        assertThat(client.receive(4)
                        .parse(RpbGetClientIdResp.parser())
                        .getClientId()
                        .toByteArray())
                .containsExactly(0, 0, 0, 0);
        client.send(5, parse(RpbSetClientIdReq.class, "client_id:'me'"));
        client.send(3, new byte[0]);
        client.receive(6);
        assertThat(text(client.receive(4).parse(RpbGetClientIdResp.parser()))).isEqualTo("client_id: 'me'");
        assertThat(text(client.call(
                        33, parse(RpbGetBucketKeyPreflistReq.class, KEY), RpbGetBucketKeyPreflistResp.parser())))
                .matches("preflist \\{ partition: [0-7] node: 'solo@127.0.0.1' primary: true }");
        assertThat(client.call(140, parse(AdminReq.class, "words:['bucket-type','list']"), AdminResp.parser())
                        .getText())
                .contains("maps (active)");
    }

    @Test
    void namesWhatIsNotSupported() {
        Map<Integer, String> refusals = Map.of(
                23, "MapReduce is not supported",
                27, "Search is not supported",
                255, "Security not enabled; STARTTLS not allowed.",
                2, "Unknown message code: 2",
                199, "Unknown message code: 199");
        refusals.forEach((code, refusal) -> assertThat(errorOf(() -> {
                    client.send(code, new byte[0]);
                    client.receive(2);
                }))
                .isEqualTo(refusal));
    }
}
