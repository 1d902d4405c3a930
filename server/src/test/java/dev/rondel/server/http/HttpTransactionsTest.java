package dev.rondel.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.txn.Transactions;
import dev.rondel.txn.TxnId;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class HttpTransactionsTest extends HttpFixture {
    private static final String BUCKET = "/types/txn/buckets/b";
    private static final String KEY = BUCKET + "/keys/k";

    private static String key(String type, String name) {
        return "'type':'%s','bucket':'b','key':'%s'".formatted(type, name);
    }

    private static String op(String action, String name, String value) {
        return "{'op':'%s',%s,'value':'%s'}".formatted(action, key("txn", name), value);
    }

    private Got write(long condition, String... ops) throws IOException {
        return post("/txn/write", "{'condition':%d,'ops':[%s]}".formatted(condition, String.join(",", ops)));
    }

    private long create(String... ops) throws IOException {
        Got created = post("/txn/write", "{'ops':[%s]}".formatted(String.join(",", ops)));
        assertThat(created.status()).as(created.body()).isEqualTo(200);
        return created.json().path("time").asLong();
    }

    private Got put(String value, String condition) throws IOException {
        return call("PUT", KEY, value, TEXT, condition);
    }

    private String newId() {
        return TxnId.random(System.currentTimeMillis() * 1000, new SplittableRandom())
                .toString();
    }

    @Test
    void aWriteIsAllOrNothingAndThePastStaysReadable() throws IOException {
        long first =
                create(op("create", "a", "1"), "{'op':'create',%s,'value_base64':'/w=='}".formatted(key("txn", "b")));
        assertThat(write(first, op("update", "a", "2")).status()).isEqualTo(200);
        assertThat(write(first, op("update", "b", "x"), op("update", "a", "x")).summary())
                .matches("412 \\{'id':'.{36}','outcome':'aborted','cause':'stale','op':1}");
        assertThat(write(first, op("create", "c", "x"), op("create", "a", "x")).status())
                .isEqualTo(409);

        String keys = "'keys':[{%s},{%s},{%s}]".formatted(key("txn", "c"), key("txn", "b"), key("txn", "a"));
        assertThat(post("/txn/read", "{'at':%d,%s}".formatted(first, keys)).summary())
                .isEqualTo(
                        "200 {'at':%d,'rows':[{%s,'time':0,'value':null},{%s,'time':%d,'value_base64':'/w=='},{%s,'time':%d,'value':'1'}]}"
                                .formatted(first, key("txn", "c"), key("txn", "b"), first, key("txn", "a"), first));
        assertThat(valuesIn(post("/txn/read", "{" + keys + "}").json())).containsExactly("null", "2");
    }

    @Test
    void anIdMakesAResendSafeAndHasAStatus() throws IOException {
        String id = newId();
        String write = "{'id':'%s','ops':[%s]}".formatted(id, op("create", "a", "1"));
        Got sent = post("/txn/write", write);
        assertThat(post("/txn/write", write).summary()).isEqualTo(sent.summary());
        assertThat(get("/txn/" + id).summary())
                .isEqualTo("200 {'outcome':'committed','time':" + sent.json().path("time") + "}");
        assertThat(get("/txn/" + newId()).summary()).isEqualTo("200 {'outcome':'aborted'}");
        assertThat(get("/txn/" + TxnId.random(1_000, new SplittableRandom(1))).summary())
                .isEqualTo("200 {'outcome':'expired'}");
    }

    @Test
    void aScanPagesThroughOneSnapshotInEachWindow() throws IOException {
        long first = create(op("create", "a", "1"), op("create", "b", "2"), op("create", "c", "3"));
        JsonNode page = get(BUCKET + "/scan?max_results=2").json();
        write(first, op("update", "c", "4"), "{'op':'delete',%s}".formatted(key("txn", "a")));

        assertThat(valuesIn(page)).containsExactly("1", "2");
        assertThat(scanned("continuation=" + page.path("continuation").asString()))
                .containsExactly("3");
        assertThat(scanned("start=c")).containsExactly("4");
        assertThat(scanned("until=" + first + "&end=b")).containsExactly("1", "2");
        assertThat(scanned("window=between&since=" + first)).containsExactly("null", "4");
        assertThat(scanned("window=through&since=" + first)).containsExactly("null", "1", "2", "4", "3");
        assertThat(Stream.concat(scanned("slice=0&slices=2").stream(), scanned("slice=1&slices=2").stream()))
                .containsExactlyInAnyOrder("2", "4");
    }

    private List<String> scanned(String query) throws IOException {
        Got page = get(BUCKET + "/scan?" + query);
        assertThat(page.status()).as(page.body()).isEqualTo(200);
        return valuesIn(page.json());
    }

    private static List<String> valuesIn(JsonNode reply) {
        return reply.findValues("value").stream()
                .map(value -> value.isNull() ? "null" : value.asString())
                .toList();
    }

    @Test
    void eachRefusalNamesItsCauseAndWritesNothing() throws IOException {
        String good = op("create", "a", "1");
        long ahead = (System.currentTimeMillis() + 3_600_000) * 1000;
        String[] tooMany = IntStream.rangeClosed(0, Transactions.MAX_KEYS)
                .mapToObj(n -> op("create", "k" + n, ""))
                .toArray(String[]::new);
        String read = "{'at':%d,'keys':[{" + key("txn", "a") + "}]}";

        refused(write(1, good, good), "repeated key");
        refused(write(1, good, op("create", "b", "1").replace("txn", "plain")), "'plain' is not transactional");
        refused(write(1, tooMany), "too many keys");
        refused(write(1, good, op("create", "b", "x".repeat(Transactions.MAX_WRITE_BYTES))), "too many bytes");
        refused(write(ahead, good), "too far ahead");
        refused(write(Long.MAX_VALUE, op("update", "a", "1")), "too far ahead");
        refused(post("/txn/read", read.replace("%d", "" + ahead)), "too far ahead");
        refused(post("/txn/read", read.replace("%d", "1")), "too old");
        refused(post("/txn/read", read.replace("%d", "{}")), "at must be a whole number");
        refused(post("/txn/write", "{'ops':[%s]}".formatted(op("update", "a", "1"))), "condition is missing");
        refused(post("/txn/write", "{'conditon':1,'ops':[%s]}".formatted(good)), "no member 'conditon'");
        refused(write(1, op("upsert", "a", "1")), "op must be one of");
        refused(get("/txn/7"), "version 7 UUID");
        refused(get(KEY + "?at=1"), "too old");
        refused(get("/types/plain/buckets/b/keys/k?at=1"), "not transactional");
        refused(get("/types/plain/buckets/b/scan"), "not transactional");
        refused(get(BUCKET + "/scan?dataset=none"), "no dataset named");

        assertThat(scanned("window=between")).isEmpty();
    }

    private static void refused(Got got, String cause) {
        assertThat(got.summary()).startsWith("400 ").contains(cause);
    }

    @Test
    void aWriteFromAStaleCopyGets412ByEveryValidator() throws IOException {
        String tag = put("old", "If-None-Match: *").header("ETag");
        String time = tag.replace("\"", "");
        Got copy = get(KEY);
        assertThat(copy.headers()).containsEntry("ETag", tag).containsEntry("Cache-Control", "no-cache");
        assertThat(get(KEY, "If-None-Match: " + tag).status()).isEqualTo(304);
        assertThat(put("new", "If-Unmodified-Since: " + time).status()).isEqualTo(204);

        for (String stale : List.of(
                "If-Match: " + tag,
                "If-None-Match: *",
                "If-Unmodified-Since: " + time,
                "If-Unmodified-Since: " + copy.header("Last-Modified"),
                "X-Riak-Vclock: " + copy.header("X-Riak-Vclock"))) {
            assertThat(put("lost", stale).status()).as(stale).isEqualTo(412);
            assertThat(call("DELETE", KEY, "", stale).status()).as(stale).isEqualTo(412);
        }
        assertThat(get(KEY, "If-Modified-Since: " + copy.header("Last-Modified"))
                        .summary())
                .isEqualTo("200 new");
        assertThat(get(KEY + "?at=" + time).summary()).isEqualTo("200 old");

        assertThat(call("DELETE", KEY, "", "If-Match: " + get(KEY).header("ETag"))
                        .status())
                .isEqualTo(204);
        assertThat(get(KEY).headers())
                .containsEntry("Cache-Control", "no-cache")
                .containsEntry("X-Riak-Deleted", "true");
        assertThat(put("lost", "If-Unmodified-Since: " + time).status()).isEqualTo(412);
        assertThat(put("again", "If-None-Match: *").status()).isEqualTo(204);
    }

    @Test
    void aDateValidatesOnceItsSecondHasPassed() throws IOException {
        long time = create(op("create", "k", "1"));
        String date = "-Since: " + get(KEY + "?at=" + (time + 1_000_000)).header("Last-Modified");

        assertThat(get(KEY, "If-Modified" + date).status()).isEqualTo(304);
        assertThat(put("2", "If-Unmodified" + date).status()).isEqualTo(204);
        assertThat(put("3", "If-Unmodified" + date).status()).isEqualTo(412);
        assertThat(get(KEY, "If-Modified" + date).summary()).isEqualTo("200 2");
    }

    @Test
    void dataTypesTakeOperationsAndGiveValues() throws IOException {
        String url = "/types/txnmaps/buckets/b/datatypes/m";
        long first = create(
                "{'value':{'update':{'n_counter':2,'s_set':{'add':'x'}}},'op':'create',%s}"
                        .formatted(key("txnmaps", "m")),
                op("create", "a", "1"));

        assertThat(post(url, "{'update':{'n_counter':1}}").status()).isEqualTo(204);
        assertThat(post(url + "?returnbody=true", "{'update':{'n_counter':3}}")
                        .json()
                        .at("/value/n_counter")
                        .asInt())
                .isEqualTo(6);
        assertThat(get(url + "?field=n_counter&at=" + first).json().path("value"))
                .hasToString("{\"n_counter\":2}");
        assertThat(post("/txn/read", "{'keys':[{%s}]}".formatted(key("txnmaps", "m")))
                        .json()
                        .at("/rows/0/value"))
                .hasToString("{\"n_counter\":6,\"s_set\":[\"x\"]}");
        assertThat(call("DELETE", "/types/txnmaps/buckets/b/keys/m", "").status())
                .isEqualTo(204);
        assertThat(get(url).status()).isEqualTo(404);
    }
}
