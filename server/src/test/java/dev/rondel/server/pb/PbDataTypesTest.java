package dev.rondel.server.pb;

import static dev.rondel.server.pb.PbClient.errorOf;
import static dev.rondel.server.pb.PbClient.parse;
import static dev.rondel.server.pb.PbClient.quoted;
import static dev.rondel.server.pb.PbClient.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtQueryResp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtUpdateResp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapField;
import dev.rondel.pb.MapOp;
import dev.rondel.pb.MapUpdate;
import dev.rondel.pb.RpbCounterGetReq;
import dev.rondel.pb.RpbCounterGetResp;
import dev.rondel.pb.RpbCounterUpdateReq;
import dev.rondel.pb.RpbCounterUpdateResp;
import dev.rondel.pb.RpbGetResp;
import dev.rondel.pb.RpbSetBucketReq;
import dev.rondel.server.service.Limits;
import dev.rondel.vnode.Page;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PbDataTypesTest extends PbFixture {
    private static final String COUNTER = "type:'counters' bucket:'b' key:'k' ";
    private static final String SET = "type:'sets' bucket:'b' key:'k' ";
    private static final String MAP = "type:'maps' bucket:'b' key:'k' ";

    private String value(String key) throws IOException {
        return text(client.fetch(key).getValue());
    }

    private static String adds(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(i -> "adds:'%0100d'".formatted(i))
                .collect(Collectors.joining(" ", "op{set_op{", "}}"));
    }

    @Test
    void counts() throws IOException {
        assertThat(text(client.fetch(COUNTER))).isEqualTo("type: COUNTER");
        assertThat(client.update(COUNTER + "op{counter_op{}}").toByteArray()).isEmpty();
        assertThat(text(client.update(COUNTER + "op{counter_op{increment:-8}} return_body:true")))
                .isEqualTo("counter_value: -7");
        assertThat(text(client.fetch(COUNTER))).isEqualTo("type: COUNTER value { counter_value: -7 }");
        assertThat(text(client.update("type:'counters' bucket:'b' op{counter_op{increment:4}}")))
                .matches("key: '\\w+' counter_value: 4");
    }

    @Test
    void refusesToWrapACounterRound() throws IOException {
        client.update(COUNTER + "op{counter_op{}}");
        Bytes huge = Bytes.wrap(BigInteger.TWO.pow(63).toByteArray());
        node.run(() -> node.database().pageChange = page -> new Page(
                page.context(),
                true,
                0,
                0,
                List.of(new Element(0, page.elements().get(0).field(), huge)),
                null,
                null));
        assertThat(errorOf(() -> client.fetch(COUNTER))).contains("9223372036854775808", "HTTP");
    }

    @Test
    void addsBeforeItRemoves() throws IOException {
        client.update(SET + "op{set_op{adds:['b','a','c'] removes:'c'}}");
        DtFetchResp fetched = client.fetch(SET);
        assertThat(text(fetched.getValue())).isEqualTo("set_value: 'a' set_value: 'b'");
        assertThat(errorOf(() -> client.update(SET + "context:'' op{set_op{adds:'y' removes:'x'}}")))
                .isEqualTo("{precondition,{not_present,<<\"x\">>}}");
        assertThat(errorOf(() -> client.update(SET + "op{set_op{removes:'\\1\\377'}}")))
                .isEqualTo("{precondition,{not_present,<<1,255>>}}");
        client.update(SET + "op{set_op{removes:['a','b','x']}} context:" + quoted(fetched.getContext()));
        assertThat(text(client.fetch(SET + "include_context:false"))).isEqualTo("type: SET value { }");
    }

    @Test
    void servesGsetsAndHlls() throws IOException {
        assertThat(text(client.update("type:'gsets' bucket:'b' key:'k' op{gset_op{adds:'a'}} return_body:true")))
                .isEqualTo("gset_value: 'a'");
        client.update("type:'hlls' bucket:'b' key:'k' op{hll_op{adds:['a','b','a']}}");
        assertThat(text(client.fetch("type:'hlls' bucket:'b' key:'k'"))).isEqualTo("type: HLL value { hll_value: 2 }");
    }

    @Test
    void nestsMaps() throws IOException {
        DtUpdateResp updated = client.update(MAP + """
                return_body:true op{map_op{
                  updates{field{name:'z' type:FLAG} flag_op:DISABLE}
                  updates{field{name:'m' type:MAP} map_op{
                    updates{field{name:'s' type:SET} set_op{adds:'x'}}
                    updates{field{name:'r' type:REGISTER} register_op:''}}}
                  updates{field{name:'m' type:COUNTER} counter_op{increment:2}}}}""");
        assertThat(client.fetch(MAP).getValue().getMapValueList())
                .isEqualTo(updated.getMapValueList())
                .isEqualTo(parse(DtValue.class, """
                        map_value{field{name:'m' type:COUNTER} counter_value:2}
                        map_value{field{name:'m' type:MAP}
                          map_value{field{name:'r' type:REGISTER} register_value:''}
                          map_value{field{name:'s' type:SET} set_value:'x'}}
                        map_value{field{name:'z' type:FLAG} flag_value:false}""").getMapValueList());
        assertThat(updated.getContext()).isEqualTo(client.fetch(MAP).getContext());
        assertThat(errorOf(() -> client.update(MAP + "op{map_op{removes{name:'z' type:SET}}}")))
                .isEqualTo("{precondition,{not_present,{<<\"z\">>,riak_dt_orswot}}}");
        assertThat(errorOf(() -> client.update(MAP + "op{map_op{updates{field{name:'z' type:SET} flag_op:ENABLE}}}")))
                .contains("no set_op");
        assertThat(text(client.query(MAP + "include_context:false path{name:'m' type:MAP} path{name:'s' type:SET}")))
                .isEqualTo("type: SET value { set_value: 'x' } found: true");
    }

    @Test
    void limitsTheDepthOfMaps() throws IOException {
        client.call(82, nested(Operation.MAX_DEPTH), DtUpdateResp.parser());
        assertThat(value(MAP)).contains("flag_value: true");
        for (int depth : List.of(Operation.MAX_DEPTH + 1, 60, 200)) {
            assertThat(errorOf(() -> client.call(82, nested(depth), DtUpdateResp.parser())))
                    .isEqualTo("maps nest more than 32 deep, which is the limit");
        }
    }

    private static DtUpdateReq nested(int depth) throws IOException {
        MapOp op = parse(MapOp.class, "updates{field{name:'f' type:FLAG} flag_op:ENABLE}");
        MapField field = parse(MapField.class, "name:'m' type:MAP");
        for (int i = 1; i < depth; i++)
            op = MapOp.newBuilder()
                    .addUpdates(MapUpdate.newBuilder().setField(field).setMapOp(op))
                    .build();
        return parse(DtUpdateReq.class, MAP + "op{}").toBuilder()
                .setOp(DtOp.newBuilder().setMapOp(op))
                .build();
    }

    @Test
    void refusesTheWrongType() {
        assertThat(errorOf(() -> client.update(MAP + "op{set_op{}}")))
                .isEqualTo("Operation type is `set` but  bucket type is `map`.");
        assertThat(errorOf(() -> client.update(MAP + "op{}"))).contains("exactly one of");
        assertThat(errorOf(() -> client.fetch("type:'plain' bucket:'b' key:'k'")))
                .isEqualTo("`undefined` is not a supported type");
        assertThat(errorOf(() -> client.update("type:'plain' bucket:'b' op{set_op{}}")))
                .isEqualTo("Bucket datatype `undefined` is not a supported type");
        assertThat(errorOf(() -> client.fetch("type:'nope' bucket:'b' key:'k'")))
                .isEqualTo("Error no bucket type `<<\"nope\">>`");
        assertThat(errorOf(() -> client.update("type:'default' bucket:'b' op{set_op{}}")))
                .isEqualTo("\"non-counter operation on default bucket\"");
        assertThat(errorOf(() -> client.put(SET + "content{value:''}"))).contains("holds the data type set");
    }

    @Test
    void getsAndDeletesADataTypeAsAnObject() throws IOException {
        client.update(SET + "op{set_op{adds:'a'}}");
        RpbGetResp got = client.get(SET);
        assertThat(text(got.getContent(0))).startsWith("value: '' content_type: 'application/riak_set'");
        client.update(SET + "op{set_op{adds:'b'}}");
        client.delete(SET + "vclock:" + quoted(got.getVclock()));
        assertThat(value(SET)).isEqualTo("set_value: 'b'");
        client.delete(SET);
        assertThat(text(client.fetch(SET))).isEqualTo("type: SET");
        assertThat(client.get(SET).toByteArray()).isEmpty();
    }

    @Test
    void servesLegacyCounters() throws IOException {
        RpbCounterUpdateReq add = parse(RpbCounterUpdateReq.class, "bucket:'b' key:'k' amount:5");
        RpbCounterGetReq get = parse(RpbCounterGetReq.class, "bucket:'b' key:'k'");
        assertThat(errorOf(() -> client.call(50, add, RpbCounterUpdateResp.parser())))
                .isEqualTo("\"Counters require bucket property 'allow_mult=true'\"");
        client.send(21, parse(RpbSetBucketReq.class, "bucket:'b' props{allow_mult:true}"));
        client.receive(22);

        assertThat(client.call(52, get, RpbCounterGetResp.parser()).hasValue()).isFalse();
        assertThat(client.call(50, add, RpbCounterUpdateResp.parser()).hasValue())
                .isFalse();
        client.update("type:'default' bucket:'b' key:'k' op{counter_op{}}");
        assertThat(client.call(50, add.toBuilder().setReturnvalue(true).build(), RpbCounterUpdateResp.parser())
                        .getValue())
                .isEqualTo(11);
        client.delete("bucket:'b' key:'k' vclock:"
                + quoted(client.get("bucket:'b' key:'k'").getVclock()));
        assertThat(client.call(52, get, RpbCounterGetResp.parser()).hasValue()).isFalse();
    }

    @Test
    void readsPartsOfASet() throws IOException {
        ByteString written = client.update(SET + "op{set_op{adds:['a','b','c','d']}} return_context:true")
                .getContext();
        String newestFirst = SET + "reverse:true start:'d' end:'b' max_results:2 ";
        DtQueryResp first = client.query(newestFirst + "at_least:" + quoted(written));
        assertThat(node.onLoop(() -> node.database().lastRead.atLeast().toArray()))
                .isEqualTo(written.toByteArray());
        assertThat(text(first.getValue())).isEqualTo("set_value: 'd' set_value: 'c'");
        DtQueryResp second = client.query(newestFirst + "continuation:" + quoted(first.getContinuation()));
        assertThat(text(second.getValue())).isEqualTo("set_value: 'b'");
        assertThat(second.hasContinuation()).isFalse();
        assertThat(text(client.query(SET + "members:['x','c']").getValue())).isEqualTo("set_value: 'c'");
        assertThat(text(client.query(SET + "count:true include_context:false")))
                .isEqualTo("type: SET count: 4 found: true");
        assertThat(client.query(SET + "context_only:true").hasValue()).isFalse();
    }

    @Test
    void namesThePagedCallPastTheLimitOfOneFrame() throws IOException {
        restartWith(new Limits(1 << 20, 3 << 20, 100, 1 << 28, 100));
        for (int i = 0; i < 2; i++) client.update(SET + adds(i * 8000, (i + 1) * 8000));
        assertThat(client.fetch(SET).getValue().getSetValueList())
                .hasSize(16_000)
                .isSortedAccordingTo(ByteString.unsignedLexicographicalComparator());

        client.update(SET + adds(16_000, 24_000));
        assertThat(errorOf(() -> client.update(SET + adds(24_000, 32_000) + " return_body:true")))
                .contains("was stored", "DtQueryReq");
        node.run(() -> node.database().batches = node.database().abandoned = 0);
        assertThat(errorOf(() -> client.fetch(SET))).contains("3145728 bytes", "DtQueryReq");
        assertThat(node.onLoop(() -> List.of(node.database().batches, node.database().abandoned)))
                .containsExactly(1, 1);
        assertThat(errorOf(() -> client.query(SET + "reverse:true"))).contains("max_results");
        assertThat(client.query(SET + "max_results:10").getValue().getSetValueCount())
                .isEqualTo(10);
    }
}
