package dev.rondel.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.Element;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.pb.PbClient;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Failure.Reason;
import dev.rondel.vnode.Page;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HttpDataTypesTest extends HttpFixture {
    private static final String COUNTER = "/types/counters/buckets/b/datatypes/k";
    private static final String SET = "/types/sets/buckets/b/datatypes/k";
    private static final String MAP = "/types/maps/buckets/b/datatypes/k";

    private String value(String target) throws IOException {
        Got got = get(target);
        assertThat(got.status()).as(got.body()).isEqualTo(200);
        return got.json().get("value").toString().replace('"', '\'');
    }

    private void addLongMembers(int count) throws IOException {
        for (int first = 0; first < count; first += 1000) {
            String members = IntStream.range(first, first + 1000)
                    .mapToObj(i -> "'%06d%s'".formatted(i, "x".repeat(1000)))
                    .collect(Collectors.joining(","));
            assertThat(post(SET, "{'add_all':[" + members + "]}").summary()).isEqualTo("204");
        }
    }

    @Test
    void counts() throws IOException {
        assertThat(get(COUNTER).summary()).isEqualTo("404 {'type':'counter','error':'notfound'}");
        for (String operation :
                List.of("100", "{'increment':20}", "{'decrement':-3}", "'increment'", "'increment'", "'decrement'")) {
            assertThat(post(COUNTER, operation).summary()).isEqualTo("204");
        }
        for (String bad : List.of(
                "1.5",
                "1e3",
                "9223372036854775808",
                "{'decrement':-9223372036854775808}",
                "{'increment':'1'}",
                "{}",
                "{'increment':1,'decrement':1}")) {
            assertThat(post(COUNTER, bad).summary()).as(bad).startsWith("400 Invalid operation on datatype 'counter'");
        }
        assertThat(post(COUNTER + "?returnbody=true", "0").summary()).isEqualTo("200 {'type':'counter','value':124}");

        Bytes huge = Bytes.wrap(BigInteger.TWO.pow(64).toByteArray());
        node.run(() -> node.database().pageChange = page -> new Page(
                page.context(),
                true,
                0,
                0,
                List.of(new Element(0, page.elements().get(0).field(), huge)),
                null,
                null));
        assertThat(get(COUNTER).body()).contains(":18446744073709551616}");
    }

    @Test
    void appliesASetOperationInDocumentOrder() throws IOException {
        post(SET, "{'add_all':['b','a','c'],'remove':'a','add':'a','remove_all':['c']}");
        assertThat(value(SET)).isEqualTo("['a','b']");
        assertThat(post(SET, "{'remove':'x'}").summary()).isEqualTo("500 Error:\n{precondition,{not_present,<<'x'>>}}");
        String context = get(SET).json().get("context").asString();
        Got emptied = post(
                SET + "?returnbody=true&include_context=false",
                "{'remove_all':['a','b','x'],'context':'" + context + "'}");
        assertThat(emptied.summary()).isEqualTo("200 {'type':'set','value':[]}");
        assertThat(post("/types/hlls/buckets/b/datatypes/k?returnbody=true", "{'add_all':['a','b']}")
                        .summary())
                .isEqualTo("200 {'type':'hll','value':2}");
        assertThat(post("/types/gsets/buckets/b/datatypes/k", "{'remove':'a'}").summary())
                .contains("400", "expected an object with add or add_all");
        assertThat(post("/types/gsets/buckets/b/datatypes", "{'add':'a'}").header("Location"))
                .matches("/types/gsets/buckets/b/keys/\\w{27}");
    }

    @Test
    void readsAMapWholeAndInParts() throws IOException {
        post(
                MAP,
                "{'update':{'n_counter':2,'z_flag':'enable','u_map':{'update':{'name_register':{'assign':'Ann'},'tags_set':{'add_all':['x','y']}}},'e_map':{}}}");
        String user = "{'name_register':'Ann','tags_set':['x','y']}";
        assertThat(value(MAP)).isEqualTo("{'e_map':{},'n_counter':2,'u_map':" + user + ",'z_flag':true}");
        assertThat(value(MAP + "?path=u_map")).isEqualTo(user);
        assertThat(value(MAP + "?field=z_flag&field=n_counter&field=no_set"))
                .isEqualTo("{'n_counter':2,'z_flag':true}");
        assertThat(value(MAP + "?reverse=true&start=f&end=v")).isEqualTo("{'u_map':" + user + ",'n_counter':2}");
        assertThat(get(MAP + "?path=u_map&path=tags_set&member=y&member=q&include_context=false")
                        .summary())
                .isEqualTo("200 {'type':'set','value':['y']}");
        assertThat(get(MAP + "?path=u_map&count=true").summary()).isEqualTo("200 {'count':2}");
        assertThat(get(MAP + "?context_only=true").summary()).matches("200 \\{'type':'map','context':'[^']+'}");
        assertThat(get(MAP + "?path=no_set").summary()).isEqualTo("404 {'type':'set','error':'notfound'}");

        post(MAP, "{'update':{'n_counter':'increment'},'remove':'n_counter','remove':['u_map','e_map','z_flag']}");
        assertThat(value(MAP)).isEqualTo("{'n_counter':1}");
    }

    @Test
    void pagesThroughASet() throws IOException {
        Got updated = post(SET + "?return_context=true", "{'add_all':['a','b','c','d','e']}");
        assertThat(updated.summary()).matches("200 \\{'context':'[^']+'}");
        String query = SET + "?reverse=true&start=e&end=b&max_results=3&at_least="
                + updated.json().get("context").asString();
        assertThat(value(query)).isEqualTo("['e','d','c']");
        assertThat(get(query + "&continuation="
                                + get(query).json().get("continuation").asString())
                        .summary())
                .contains("'value':['b']")
                .doesNotContain("continuation");
    }

    @Test
    void namesWhatIsWrongWithAQuery() throws IOException {
        post(SET, "{'add':'a'}");
        Map<String, String> causes = Map.ofEntries(
                Map.entry(SET + "?member=a&start=a", "member cannot be combined with a range"),
                Map.entry(SET + "?count=true&context_only=true", "count cannot be combined with context_only"),
                Map.entry(SET + "?context_only=true&include_context=false", "include_context"),
                Map.entry(SET + "?field=a_set", "field does not apply to a set"),
                Map.entry(SET + "?path=a_set", "cannot descend into a set"),
                Map.entry(SET + "?max_results=0", "at least 1"),
                Map.entry(SET + "?max_results=-1", "whole number"),
                Map.entry(SET + "?start=b&end=a", "start is above end"),
                Map.entry(SET + "?start=a&start=b", "more than once"),
                Map.entry(SET + "?continuation=AAAA", "continuation"),
                Map.entry(SET + "?at_least=!", "at_least"),
                Map.entry(MAP + "?path=a_flag", "use field"),
                Map.entry(MAP + "?path=a", "Invalid map field name 'a'"),
                Map.entry(COUNTER + "?count=true", "count does not apply to a counter"));
        for (Map.Entry<String, String> cause : causes.entrySet())
            assertThat(get(cause.getKey()).summary()).startsWith("400").contains(cause.getValue());
    }

    @Test
    void refusesBadOperationsWhole() throws IOException {
        for (String bad : List.of(
                "",
                "{",
                "[]",
                "{'add':1}",
                "{'add':'a'} x",
                "{'add':'a','context':'!'}",
                "{'add':'a','context':'AAAA'}",
                "{'add_all':[['a']]}",
                "{'add':'\\ud800'}")) {
            assertThat(post(SET, bad).status()).as(bad).isEqualTo(400);
        }
        send("POST", SET, new byte[] {'{', '"', 'a', 'd', 'd', '"', ':', '"', (byte) 0xff, '"', '}'}, JSON);
        assertThat(receive(false).summary()).isEqualTo("400 Malformed JSON submitted, invalid UTF-8");
        assertThat(call("POST", SET, "{}", TEXT).status()).isEqualTo(406);
        assertThat(get(SET).status()).isEqualTo(404);
        assertThat(post(MAP, "{'update':{'a_map':{'update':{'f_flag':true}}}}").summary())
                .endsWith("at /update/a_map/update/f_flag");
        assertThat(get("/types/plain/buckets/b/datatypes/k").status()).isEqualTo(403);
    }

    @Test
    void limitsTheDepthOfMaps() throws IOException {
        IntFunction<String> nested = depth ->
                "{'update':{'m_map':".repeat(depth - 1) + "{'update':{'f_flag':'enable'}}" + "}}".repeat(depth - 1);
        assertThat(post(MAP, nested.apply(Operation.MAX_DEPTH)).status()).isEqualTo(204);
        for (int depth : List.of(Operation.MAX_DEPTH + 1, 100_000)) {
            assertThat(post(MAP, nested.apply(depth)).summary())
                    .isEqualTo("400 maps nest more than 32 deep, which is the limit");
        }
    }

    @Test
    void bytesThatAreNotTextComeBackUnchanged() throws IOException {
        try (PbClient pb = new PbClient(node)) {
            pb.update(
                    "type:'sets' bucket:'b' key:'k' op{set_op{adds:['a\\377\\303','\\360\\237\\230\\200\\357\\277\\275']}}");
        }
        Got got = get(SET);
        assertThat(got.json().get("value"))
                .extracting(member -> member.asString())
                .containsExactly("a\udcff\udcc3", "\ud83d\ude00\ufffd");
        assertThat(get(SET + "?member=a%FF%C3").body()).containsIgnoringCase("[\"a\\udcff\\udcc3\"]");
        String members =
                got.body().substring(got.body().indexOf('['), got.body().indexOf(']') + 1);
        assertThat(post(SET, "{'remove_all':" + members + "}").summary()).isEqualTo("204");
        assertThat(value(SET)).isEqualTo("[]");
    }

    @Test
    void servesLegacyCounters() throws IOException {
        String counter = "/buckets/b/counters/k";
        assertThat(call("POST", counter, "1").status()).isEqualTo(409);
        call("PUT", "/buckets/b/props", "{\"props\":{\"allow_mult\":true}}", JSON);
        assertThat(get(counter).status()).isEqualTo(404);
        assertThat(call("POST", counter, "7\r\n").summary()).isEqualTo("204");
        assertThat(call("POST", counter + "?returnvalue=true", "-2").summary()).isEqualTo("200 5");
        assertThat(call("POST", counter, "two").status()).isEqualTo(400);
        Got moved = get("/types/default/buckets/b/datatypes/k");
        assertThat(moved.status()).isEqualTo(301);
        assertThat(get(moved.header("Location")).summary()).isEqualTo("200 5");
    }

    @Test
    void streamsALongValueAtTheReadersPace() throws IOException {
        addLongMembers(20_000);
        assertThat(get(SET + "?max_results=5").headers()).containsKey("Content-Length");
        node.run(() -> node.database().batches = 0);
        Got whole = get(SET);
        assertThat(whole.header("Transfer-Encoding")).isEqualTo("chunked");
        assertThat(whole.json().get("value")).hasSize(20_000);
        int allBatches = node.onLoop(() -> node.database().batches);

        assertThat(call("HEAD", SET, "").status()).isEqualTo(200);
        node.run(() -> node.database().batches = node.database().abandoned = 0);
        send("GET", SET, new byte[0]);
        assertThat(receive(true).status()).isEqualTo(200);
        for (int turn = 0; turn < 10 * allBatches; turn++) node.run(() -> {});
        socket.close();
        node.until(() -> node.database().abandoned == 1);
        assertThat(node.onLoop(() -> node.database().batches)).isLessThan(allBatches);
    }

    @Test
    void aFailureMidwayCannotPassForAWholeValue() throws IOException {
        addLongMembers(3000);
        write("GET " + SET + " HTTP/1.0\r\n\r\n");
        assertThat(receive(false).json().get("value")).hasSize(3000);

        connect();
        node.run(() -> node.database().batchFailure = Failure.of(Reason.TIMEOUT));
        assertThatThrownBy(() -> get(SET)).isInstanceOf(EOFException.class);
    }
}
