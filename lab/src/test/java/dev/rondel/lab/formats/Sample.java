package dev.rondel.lab.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.rondel.lab.formats.Client.Response;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbCoverageReq;
import dev.rondel.pb.RpbCoverageResp;
import dev.rondel.pb.RpbIndexReq;
import dev.rondel.pb.RpbIndexResp;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Data of every kind, written and checked as clients do. The golden files hold it, so {@link #check} must go on passing
 * for what earlier forms of {@link #write} wrote: guard a new check by something that only the new form holds.
 *
 * @param held what clients keep between requests: vclocks, contexts, continuations, times and ids
 */
public record Sample(Client client, Properties held) {
    /** The ends of type names, with the properties that set each layout. The unnamed are defaults, and as binding. */
    private enum Layout {
        EMBEDDED("'composition':'embedded'"),
        REFERENCE("'composition':'reference'"),
        HASHED("'placement':'hashed'"),
        VERSIONED("'transactional':true");

        final String props;

        Layout(String props) {
            this.props = props;
        }

        boolean suits(String dataType) {
            return this != HASHED || !List.of("counter", "hll").contains(dataType);
        }

        String type(String dataType) {
            return dataType + "s_" + name().toLowerCase(Locale.ROOT);
        }

        String key(String dataType) {
            return "/types/" + type(dataType) + "/buckets/b/datatypes/k";
        }
    }

    private static final String PLAIN = "/types/plain/buckets/b";
    private static final String GROWN = "/types/sets/buckets/b/datatypes/grown";
    private static final String TXN = "/types/txn/buckets/b";
    private static final String BY_AGE = PLAIN + "/index/age_int/-10/99?return_terms=true&max_results=1";
    private static final String ODD_KEY = "/buckets/untyped/keys/%00%FF%C3%A9";
    private static final int GROWN_MEMBERS = 200;

    /** Creates the types and writes the first state. */
    public void write() {
        create("plain", "");
        create("blobs", "'immutable':true");
        create("txn", "'transactional':true");
        create("sets", "'datatype':'set'");
        for (Layout layout : Layout.values()) {
            for (String dataType : List.of("counter", "set", "gset", "hll", "map"))
                if (layout.suits(dataType))
                    create(layout.type(dataType), "'datatype':'" + dataType + "'," + layout.props);
        }
        client.admin("bucket-type", "create", "inactive");
        client.admin("bucket-type", "update", "plain", "{\"props\":{\"dw\":1}}");
        client.json("PUT", "/buckets/untyped/props", "{'props':{'w':'all','allow_mult':true}}")
                .succeeded();
        writeObjects();
        for (Layout layout : Layout.values()) writeDataTypes(layout);
        client.post(GROWN, "{'add_all':" + numbered(GROWN_MEMBERS) + "}");
        held.put(
                "time.first",
                transact(
                                "{'op':'create',%s,'value':'100'},{'op':'create',%s,'value':'0'},{'op':'create',%s,'value':'x'}",
                                "0")
                        .at("/time"));
        client.admin("dataset", "create", "early", "txn/b");
    }

    private void create(String type, String props) {
        client.admin("bucket-type", "create", type, ("{'props':{" + props + "}}").replace('\'', '"'));
        client.admin("bucket-type", "activate", type);
    }

    private void writeObjects() {
        client.call(
                        "PUT",
                        PLAIN + "/keys/ann",
                        "Ann",
                        "Content-Type: text/plain; charset=utf-8",
                        "X-Riak-Meta-Colour: red",
                        "X-Riak-Index-age_int: 41",
                        "X-Riak-Index-town_bin: Leeds",
                        "Link: </buckets/b/keys/bob>; riaktag=\"friend\"")
                .succeeded();
        client.put(PLAIN + "/keys/bob", "Bob", "X-Riak-Index-age_int: -3");
        client.put(PLAIN + "/keys/siblings", "one");
        client.put(PLAIN + "/keys/deleted", "gone", "X-Riak-Index-age_int: 7");
        client.put(ODD_KEY, "odd");
        client.post("/buckets/untyped/counters/k", "12");
        held.put(
                "blob",
                client.call("POST", "/types/blobs/buckets/b/keys", "blob", "Content-Type: text/plain")
                        .headers()
                        .get("Location"));
    }

    private void writeDataTypes(Layout layout) {
        if (layout.suits("counter")) client.post(layout.key("counter"), "{'increment':5000000000}");
        client.post(layout.key("set"), "{'add_all':['a','b','c','z\\u0000']}");
        client.post(layout.key("gset"), "{'add_all':['a','b']}");
        client.post(
                layout.key("map"),
                "{'update':{'n_counter':2,'name_register':'Ann','on_flag':'enable','old_set':{'add':'x'},"
                        + "'in_map':{'update':{'off_flag':'enable','tags_set':{'add_all':['p','q']}}}}}");
        if (layout.suits("hll")) client.post(layout.key("hll"), "{'add_all':" + numbered(20) + "}");
    }

    /** Brings about the second state, and notes what clients then hold. */
    public void change() {
        client.put(PLAIN + "/keys/siblings", "two");
        client.call("DELETE", PLAIN + "/keys/deleted", "").succeeded();
        held.put("vclock", client.call("GET", PLAIN + "/keys/siblings", "").vclock());
        held.put("continuation.index", client.get(BY_AGE).at("/continuation"));
        held.put("slice", Base64.getEncoder().encodeToString(firstSlice().toByteArray()));
        held.put("slice.keys", keysIn(firstSlice()));
        for (Layout layout : Layout.values()) changeDataTypes(layout);
        // The context is another key's, so this remove waits for dots that never come.
        client.post(GROWN, "{'remove':'0','context':'%s'}".formatted(held("context." + Layout.REFERENCE)));
        Response second = transact(
                "{'op':'update',%s,'value':'70'},{'op':'update',%s,'value':'30'},{'op':'delete',%s}",
                held("time.first"));
        held.put("id.committed", second.at("/id"));
        held.put("time.second", second.at("/time"));
        held.put(
                "id.aborted",
                client.json("POST", "/txn/write", write("{'op':'create',%s,'value':'again'}", "0"))
                        .at("/id"));
        held.put("continuation.scan", client.get(TXN + "/scan?max_results=1").at("/continuation"));
    }

    private void changeDataTypes(Layout layout) {
        if (layout.suits("counter")) client.post(layout.key("counter"), "{'decrement':7}");
        client.post(layout.key("set"), "{'remove':'b'}");
        client.post(
                layout.key("map"),
                "{'remove':['old_set'],'update':{'n_counter':-5,'name_register':{'assign':'Bea'},"
                        + "'in_map':{'update':{'off_flag':'disable'}}}}");
        held.put("context." + layout, client.get(layout.key("set")).at("/context"));
        held.put(
                "continuation." + layout,
                client.get(layout.key("map") + "?max_results=2").at("/continuation"));
    }

    /** Sends a write that cannot be decided, as most replicas are away, and so leaves its key locked. */
    void leaveLock() {
        Response doubt = client.json(
                "POST", "/txn/write?timeout=500", write("{'op':'update',%s,'value':'never'}", held("time.second")));
        assertThat(doubt.status()).as(doubt.body()).isEqualTo(503);
        held.put("id.locked", doubt.at("/id"));
    }

    /** Reads the second state, then writes to it with what clients held. */
    public void check() {
        checkSchema();
        checkObjects();
        checkQueries();
        for (Layout layout : Layout.values()) checkDataTypes(layout);
        assertThat(client.get(GROWN + "?count=true").at("/count")).isEqualTo("" + GROWN_MEMBERS);
        assertThat(client.get(GROWN + "?start=197&end=2&reverse=true").at("/value"))
                .isEqualTo("['2','199','198','197']");
        checkVersions();
    }

    private void checkSchema() {
        assertThat(client.get("/types/plain/props").at("/props/dw")).isEqualTo("1");
        assertThat(client.get("/buckets/untyped/props").at("/props/w")).isEqualTo("all");
        assertThat(client.admin("bucket-type", "list")).contains("inactive (not active)");
    }

    private void checkObjects() {
        Response ann = client.get(PLAIN + "/keys/ann");
        assertThat(ann.body()).isEqualTo("Ann");
        assertThat(List.of("Content-Type", "X-Riak-Meta-Colour", "X-Riak-Index-age_int"))
                .map(name -> ann.headers().get(name))
                .containsExactly("text/plain; charset=utf-8", "red", "41");
        assertThat(ann.headers().get("Link")).contains("/b/keys/bob>; riaktag=\"friend\"");
        assertThat(client.get(ODD_KEY).body()).isEqualTo("odd");
        assertThat(client.get("/buckets/untyped/counters/k").body()).isEqualTo("12");
        assertThat(client.get(held("blob")).body()).isEqualTo("blob");
        assertThat(client.call("GET", PLAIN + "/keys/deleted", "").status()).isEqualTo(404);

        Response siblings = client.call("GET", PLAIN + "/keys/siblings", "", "Accept: multipart/mixed");
        assertThat(siblings.body().lines()).contains("one", "two");
        client.put(PLAIN + "/keys/siblings", "resolved", "X-Riak-Vclock: " + held("vclock"));
        assertThat(client.get(PLAIN + "/keys/siblings").body()).isEqualTo("resolved");
    }

    private void checkQueries() {
        assertThat(client.get(PLAIN + "/keys?keys=true").at("/keys")).isEqualTo("['ann','bob','siblings']");
        assertThat(client.get("/buckets?buckets=true").at("/buckets")).isEqualTo("['untyped']");
        assertThat(client.get(PLAIN + "/index/town_bin/A/Z?term_regex=e%2Bd").at("/keys"))
                .isEqualTo("['ann']");
        assertThat(client.get(BY_AGE).at("/results")).isEqualTo("[{'-3':'bob'}]");
        assertThat(client.get(BY_AGE + "&continuation=" + escaped("continuation.index"))
                        .at("/results"))
                .isEqualTo("[{'41':'ann'}]");
        assertThat(keysIn(ByteString.copyFrom(Base64.getDecoder().decode(held("slice")))))
                .isEqualTo(held("slice.keys"));
    }

    private void checkDataTypes(Layout layout) {
        if (layout.suits("counter")) assertValue(layout.key("counter"), "4999999993");
        assertValue(layout.key("gset"), "['a','b']");
        assertValue(
                layout.key("map"),
                "{'in_map':{'off_flag':false,'tags_set':['p','q']},'n_counter':-3,'name_register':'Bea','on_flag':true}");
        assertValue(
                layout.key("map") + "?continuation=" + escaped("continuation." + layout),
                "{'name_register':'Bea','on_flag':true}");
        assertValue(layout.key("map") + "?path=in_map&path=tags_set&member=q", "['q']");
        assertValue(layout.key("set"), "['a','c','z\\u0000']");

        // The held context has seen c, but not this add of a.
        client.post(layout.key("set"), "{'add':'a'}");
        client.post(layout.key("set"), "{'remove_all':['a','c'],'context':'%s'}".formatted(held("context." + layout)));
        assertValue(layout.key("set"), "['a','z\\u0000']");
        if (!layout.suits("hll")) return;
        // Members that hashed otherwise now would be counted twice.
        client.post(layout.key("hll"), "{'add_all':" + numbered(10) + "}");
        assertValue(layout.key("hll"), "20");
    }

    private void checkVersions() {
        assertThat(client.post("/txn/read", "{'keys':[{%s},{%s},{%s}]}".formatted(txnKeys()))
                        .values())
                .containsExactly("70", "30", "null");
        assertThat(client.get(TXN + "/keys/a").vclock())
                .isEqualTo(
                        Base64.getEncoder().encodeToString(held("time.second").getBytes(UTF_8)));
        assertThat(client.get(TXN + "/keys/a?at=" + held("time.first")).body()).isEqualTo("100");
        assertThat(scan("dataset=early")).containsExactly("100", "0", "x");
        assertThat(scan("window=between&since=" + held("time.first"))).containsExactly("70", "30", "null");
        assertThat(scan("continuation=" + escaped("continuation.scan"))).containsExactly("30");
        transact("{'op':'update',%s,'value':'71'},{'op':'hold',%s}", held("time.second"));
        assertThat(client.get(TXN + "/keys/a").body()).isEqualTo("71");
    }

    /** A restore expires these ids, so only the cluster that made them can answer. */
    public void checkOutcomes() {
        assertThat(client.get("/txn/" + held("id.committed")).at("/time")).isEqualTo(held("time.second"));
        assertThat(client.get("/txn/" + held("id.aborted")).at("/outcome")).isEqualTo("aborted");
    }

    private void assertValue(String target, String value) {
        assertThat(client.get(target).at("/value")).as(target).isEqualTo(value);
    }

    private List<String> scan(String query) {
        return client.get(TXN + "/scan?" + query).values();
    }

    private Response transact(String ops, String condition) {
        return client.post("/txn/write", write(ops, condition));
    }

    /** The ops are a format that takes the keys a, b and c in turn. */
    private static String write(String ops, String condition) {
        return "{" + (condition.equals("0") ? "" : "'condition':" + condition + ",") + "'ops':["
                + ops.formatted(txnKeys()) + "]}";
    }

    private static Object[] txnKeys() {
        return "abc"
                .chars()
                .mapToObj(key -> "'type':'txn','bucket':'b','key':'%c'".formatted(key))
                .toArray();
    }

    private ByteString firstSlice() {
        RpbCoverageReq request = RpbCoverageReq.newBuilder()
                .setType(bytes("plain"))
                .setBucket(bytes("b"))
                .build();
        return client.pb(MessageCode.COVERAGE_REQ, request, RpbCoverageResp.parser())
                .getEntries(0)
                .getCoverContext();
    }

    private String keysIn(ByteString slice) {
        RpbIndexReq request = RpbIndexReq.newBuilder()
                .setType(bytes("plain"))
                .setBucket(bytes("b"))
                .setIndex(bytes("$bucket"))
                .setQtype(RpbIndexReq.IndexQueryType.eq)
                .setKey(bytes("b"))
                .setCoverContext(slice)
                .build();
        return client.pb(MessageCode.INDEX_REQ, request, RpbIndexResp.parser()).getKeysList().stream()
                .map(ByteString::toStringUtf8)
                .collect(Collectors.joining(","));
    }

    private static ByteString bytes(String text) {
        return ByteString.copyFromUtf8(text);
    }

    private static String numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "'" + i + "'").collect(Collectors.joining(",", "[", "]"));
    }

    private String held(String name) {
        return held.getProperty(name);
    }

    private String escaped(String name) {
        return URLEncoder.encode(held(name), UTF_8);
    }
}
