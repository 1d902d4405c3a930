package dev.rondel.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.pb.PbClient;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Failure.Reason;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class HttpObjectsTest extends HttpFixture {
    private static final String KEY = "/types/plain/buckets/b/keys/k";

    private static String vclock(Got got) {
        return "X-Riak-Vclock: " + got.header("X-Riak-Vclock");
    }

    @Test
    void keepsValueAndMetadata() throws IOException {
        assertThat(get(KEY).summary()).isEqualTo("404 not found");
        Got stored = call(
                "PUT",
                KEY,
                "hello",
                "Content-Type: text/plain; charset=\"utf-8\"; format=flowed",
                "Content-Encoding: identity",
                "X-Riak-Meta-Who: caf\u00e9",
                "X-Riak-Index-Age_int: 07, 3",
                "x-riak-index-age_int: 7",
                "Link: </buckets/a+b/keys/%FF>; riaktag=\"t\", </buckets/b>; rel=\"up\"");
        assertThat(stored.summary()).isEqualTo("204");

        Got got = get(KEY);
        assertThat(got.summary()).isEqualTo("200 hello");
        assertThat(got.headers())
                .containsEntry("Content-Type", "text/plain; format=flowed; charset=utf-8")
                .containsEntry("Content-Encoding", "identity")
                .containsEntry("X-Riak-Meta-Who", "caf\u00e9")
                .containsEntry("X-Riak-Index-age_int", "3, 7")
                .containsEntry("Link", "</buckets/a+b/keys/%FF>; riaktag=\"t\", </buckets/b>; rel=\"up\"")
                .containsKeys("ETag", "Last-Modified", "X-Riak-Vclock");
        assertThat(call("HEAD", KEY, "").headers()).isEqualTo(got.headers());
        assertThat(get("/ping").summary()).isEqualTo("200 OK");
    }

    @Test
    void reachesOneKeyByEveryStyleOfPathAndByPb() throws IOException {
        call("PUT", "/riak/a+b/%FF%2F%2B", "v", TEXT);
        assertThat(get("/riak/a%20b/%ff%2f%2b").header("Link")).isEqualTo("</riak/a+b>; rel=\"up\"");
        assertThat(get("/buckets/a+b/keys/%FF%2F%2B").body()).isEqualTo("v");
        assertThat(get("http://localhost:8098/types/default/buckets/a+b/keys/%FF%2F%2B/")
                        .body())
                .isEqualTo("v");
        try (PbClient pb = new PbClient(node)) {
            assertThat(pb.get("bucket:'a b' key:'\\377/+'").getContentCount()).isOne();
        }
        for (String bucket : List.of("/riak/b", "/buckets/b/keys", "/types/plain/buckets/b/keys")) {
            Got created = call("POST", bucket, "new", TEXT);
            assertThat(created.status()).isEqualTo(201);
            assertThat(get(created.header("Location")).body()).isEqualTo("new");
        }
    }

    @Test
    void storedMetadataCannotBreakTheResponse() throws IOException {
        try (PbClient pb = new PbClient(node)) {
            pb.put("""
                    type:'plain' bucket:'b' key:'k' content{value:'v' content_type:' a\\r\\nSet-Cookie: x'
                    usermeta{key:'Content-Length' value:'0'} usermeta{key:'a b:\\n' value:'\\0\\r\\n\\r\\n'} indexes{key:'i\\r_bin' value:'\\n'}}""");
        }
        Got got = get(KEY);
        assertThat(got.body()).isEqualTo("v");
        assertThat(got.headers())
                .containsEntry("Content-Type", "%20a%0D%0ASet-Cookie: x")
                .containsEntry("X-Riak-Meta-Content-Length", "0")
                .containsEntry("X-Riak-Meta-a%20b%3A%0A", "%00%0D%0A%0D%0A")
                .containsEntry("X-Riak-Index-i%0D_bin", "%0A");
    }

    @Test
    void showsSiblings() throws IOException {
        Got first = call("PUT", KEY + "?returnbody=true", "one", TEXT);
        assertThat(first.summary()).isEqualTo("200 one");
        assertThat(call("POST", KEY + "?returnbody=true", "two", TEXT).status()).isEqualTo(300);
        call("DELETE", KEY, "", vclock(first));

        List<String> lines = get(KEY).body().lines().toList();
        assertThat(lines).hasSize(3).startsWith("Siblings:");
        assertThat(get(KEY + "?vtag=" + lines.get(1)).summary()).isEqualTo("200 two");
        assertThat(get(KEY + "?vtag=none").status()).isEqualTo(404);
        assertThat(get(KEY, "Accept: multipart/mixed;q=0, */*").body()).startsWith("Siblings:");

        Got all = get(KEY, "Accept: multipart/mixed;q=0.9");
        String boundary = "\r\n--" + all.header("Content-Type").replace("multipart/mixed; boundary=", "");
        String[] parts = all.body().split(boundary, -1);
        assertThat(parts).hasSize(4).startsWith("").endsWith("--\r\n");
        assertThat(parts[1]).contains("\r\nEtag: " + lines.get(1) + "\r\n").endsWith("\r\n\r\ntwo");
        assertThat(parts[2]).contains("X-Riak-Deleted: true");
        assertThat(call("PUT", KEY + "?returnbody=true", "merged", TEXT, vclock(all))
                        .summary())
                .isEqualTo("200 merged");
    }

    @Test
    void deletes() throws IOException {
        assertThat(call("DELETE", KEY, "").status()).isEqualTo(404);
        call("PUT", KEY, "v", TEXT);
        assertThat(call("DELETE", KEY, "", "If-Match: \"other\"").status()).isEqualTo(412);
        assertThat(call("DELETE", KEY, "").status()).isEqualTo(204);
        Got gone = get(KEY);
        assertThat(gone.status()).isEqualTo(404);
        assertThat(gone.headers()).containsEntry("X-Riak-Deleted", "true").containsKey("X-Riak-Vclock");
    }

    @Test
    void checksConditions() throws IOException {
        assertThat(call("PUT", KEY, "x", TEXT, "If-Match: *").status()).isEqualTo(412);
        Got got = call("PUT", KEY + "?returnbody=true", "v", TEXT, "If-None-Match: *");
        String etag = got.header("ETag");
        String past = "Sun, 06 Nov 1994 08:49:37 GMT";
        assertThat(get(KEY, "If-None-Match: \"a\", W/" + etag).status()).isEqualTo(304);
        assertThat(get(KEY, "If-Modified-Since: " + got.header("Last-Modified")).status())
                .isEqualTo(304);
        assertThat(get(KEY, "If-Modified-Since: " + past).status()).isEqualTo(200);
        assertThat(get(KEY, "If-Modified-Since: " + "no date ".repeat(9)).status())
                .isEqualTo(200);
        assertThat(get(KEY + "?at_least=" + got.header("X-Riak-Vclock")).status())
                .isEqualTo(200);
        assertThat(call("PUT", KEY, "x", TEXT, "If-None-Match: *").status()).isEqualTo(412);
        assertThat(call("PUT", KEY, "x", TEXT, "If-Unmodified-Since: " + past).status())
                .isEqualTo(412);
        String unmodified = "X-Riak-If-Not-Modified: " + got.header("X-Riak-Vclock");
        assertThat(call("PUT", KEY, "w", TEXT, vclock(got), "If-Match: " + etag, unmodified)
                        .status())
                .isEqualTo(204);
        assertThat(call("PUT", KEY, "x", TEXT, vclock(got), unmodified).status())
                .isEqualTo(409);
        assertThat(get(KEY).summary()).isEqualTo("200 w");
    }

    @Test
    void namesTheCauseOfEachRefusal() throws IOException {
        assertThat(call("PUT", KEY, "v").summary()).isEqualTo("400 Missing Content-Type request header");
        assertThat(call("PUT", KEY, "v", TEXT, "X-Riak-Vclock: !").summary())
                .isEqualTo("400 X-Riak-Vclock is not base64");
        assertThat(call("PUT", KEY, "v", TEXT, "X-Riak-Vclock: Z2FyYmFnZQ==").status())
                .isEqualTo(400);
        assertThat(call("PUT", KEY, "v", TEXT, "Link: nonsense").summary()).startsWith("400 Invalid Link header");
        assertThat(call("PUT", KEY, "v", TEXT, "X-Riak-Index-a: 1").summary())
                .isEqualTo("400 Unknown field type for field: 'a'.");
        assertThat(call("PUT", KEY, "v", TEXT, "X-Riak-Index-" + "n".repeat(100_000) + "_bin: " + "t, ".repeat(40_000))
                        .summary())
                .isEqualTo("400 an index name may take at most 255 bytes");
        assertThat(get(KEY + "?r=most").summary()).startsWith("400 r query parameter must be an integer");
        assertThat(get(KEY + "?r=4").summary()).startsWith("400").endsWith("n value of 3");
        assertThat(get(KEY + "?notfound_ok=1").summary())
                .isEqualTo("400 notfound_ok query parameter must be true or false");
        assertThat(get(KEY + "%zz").summary()).startsWith("400 Malformed percent-encoding");
        assertThat(get("/types/nope/buckets/b/keys/k").summary()).isEqualTo("404 Unknown bucket type: nope");
        assertThat(call("PATCH", KEY, "").header("Allow")).isEqualTo("GET, HEAD, PUT, POST, DELETE");
        for (String path : List.of("/mapred", "/search/query/i", "/riak/b/k/_,_,_")) {
            assertThat(get(path).summary()).matches("501 .* is not supported");
        }
        assertThat(get(KEY).status()).isEqualTo(404);

        node.run(() -> node.database().readFailure = Failure.of(Reason.PR_UNSATISFIED, 3, 2));
        assertThat(get(KEY).summary()).isEqualTo("503 PR-value unsatisfied: 2/3");
        node.run(() -> node.database().readFailure = Failure.of(Reason.OVERLOAD));
        assertThat(get(KEY).body()).isEqualTo("Error:\noverload\n");
    }

    @Test
    void refusesPagesOfOtherSites() throws IOException {
        for (String header : List.of(
                "Origin: null",
                "Origin: http://other.example",
                "Referer: http://localhost:8098.other.example/",
                "Referer: http://localhost:81/")) {
            assertThat(call("PUT", KEY, "v", TEXT, header).status()).isEqualTo(403);
        }
        assertThat(get(KEY, "Origin: http://localhost:8098", "Referer: http://localhost:8098/console?x")
                        .status())
                .isEqualTo(404);
    }

    @Test
    void takesAndGivesTheLargestObjectAndRefusesALargerOne() throws IOException {
        byte[] value = new byte[50 << 20];
        new SplittableRandom(1).nextBytes(value);
        send("PUT", KEY, value, TEXT);
        assertThat(receive(false).status()).isEqualTo(204);
        assertThat(get(KEY).bytes()).isEqualTo(Bytes.wrap(value));

        send("PUT", KEY, new byte[value.length + 1], TEXT);
        assertThat(receive(false).summary()).isEqualTo("500 Error:\n{too_large,52428801}");
        assertThat(in.read()).isEqualTo(-1);
    }

    @Test
    void speaksHttp() throws IOException {
        write("PUT " + KEY + " HTTP/1.1\r\n" + TEXT + "\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
        assertThat(receive(false).status()).isEqualTo(100);
        write("2\r\nab\r\n1\r\nc\r\n0\r\n\r\nGET " + KEY + " HTTP/1.1\r\n\r\nGET /ping HTTP/1.0\r\n\r\nDELETE " + KEY
                + " HTTP/1.1\r\n\r\n");
        assertThat(List.of(receive(false), receive(false), receive(false)))
                .extracting(Got::summary)
                .containsExactly("204", "200 abc", "200 OK");
        assertThat(in.read()).isEqualTo(-1);

        connect();
        assertThat(get(KEY).status()).isEqualTo(200);
        write("what is this\r\n\r\n");
        assertThat(receive(false).summary()).startsWith("400 Malformed HTTP request");
        connect();
        assertThat(get("/" + "x".repeat(300_000)).status()).isEqualTo(414);
    }

    @Test
    void servesProperties() throws IOException {
        Got defaults = get("/buckets/b/props");
        assertThat(defaults.summary())
                .contains("'n_val':3", "'r':'quorum'", "'name':'b'", "'fun':'chash_std_keyfun'", "'precommit':[]");
        assertThat(call("PUT", "/buckets/b/props", defaults.body().replace("\"n_val\":3", "\"n_val\":2"), JSON)
                        .status())
                .isEqualTo(204);
        assertThat(get("/riak/b").summary()).contains("'n_val':2");
        assertThat(call("DELETE", "/buckets/b/props", "").status()).isEqualTo(204);
        assertThat(get("/buckets/b/props").body()).isEqualTo(defaults.body());

        assertThat(call("PUT", "/types/sets/props", "\ufeff{\"props\":{\"w\":\"all\"}}\r\n", JSON)
                        .status())
                .isEqualTo(204);
        assertThat(get("/types/sets/props").summary()).contains("'w':'all'", "'active':true", "'datatype':'set'");
        assertThat(call("PUT", "/buckets/b/props", "{\"props\":{\"r\":0}}", JSON)
                        .summary())
                .startsWith("400 Invalid bucket properties: [{r,not_valid_quorum}]");
        for (String bad : List.of("", "null", "{", "{\"props\":1}", "[".repeat(5000))) {
            assertThat(call("PUT", "/buckets/b/props", bad, JSON).status()).isEqualTo(400);
        }
        assertThat(call("PUT", "/types/nope/props", "{\"props\":{}}", JSON).summary())
                .isEqualTo("404 Unknown bucket type: nope");
    }

    @Test
    void tellsOfTheNode() throws IOException {
        assertThat(get("/").summary())
                .contains(
                        "'riak_kv_wm_buckets':'/buckets'", "'riak_kv_wm_bucket_type':'/types'", "riak_kv_wm_preflist");
        assertThat(get(KEY + "/preflist").summary())
                .matches("200 \\{'preflist':\\[\\{'node':'solo@127.0.0.1','partition':[0-7],'primary':true}]}");
        call("PUT", KEY, "12345", TEXT);
        get(KEY);
        post("/types/sets/buckets/b/datatypes/k", "{'add':'x'}");
        assertThat(get("/stats").summary())
                .contains(
                        "'node_gets':1,",
                        "'node_puts_total':1,",
                        "'node_puts_set_total':1,",
                        "'node_get_fsm_objsize_100':5,",
                        "'read_repairs_total':0,")
                .contains(
                        "'ring_members':['solo@127.0.0.1']",
                        "'ring_ownership':'[{'solo@127.0.0.1',8}]'",
                        "'riak_kv_version':'3.2.0'");
    }
}
