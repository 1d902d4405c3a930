package dev.rondel.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HttpQueriesTest extends HttpFixture {
    @BeforeEach
    void storePeople() throws IOException {
        call("PUT", "/buckets/b/keys/ann", "", TEXT, "X-Riak-Index-Age_int: -7, 30");
        call("PUT", "/buckets/b/keys/b%22%FF", "", TEXT, "X-Riak-Index-age_int: 20", "X-Riak-Index-path_bin: a/b");
    }

    @Test
    void answers() throws IOException {
        String cases = """
            /buckets?buckets=true | 200 {'buckets':['b']}
            /riak?buckets=stream | 200 {'buckets':['b']}{'buckets':[]}
            /types/plain/buckets?buckets=true | 200 {'buckets':[]}
            /buckets/b/keys?keys=true | 200 {'keys':['ann','b\\'\\uDCFF']}
            /riak/b?keys=stream | 200 {'keys':['ann','b\\'\\uDCFF']}{'keys':[]}
            /buckets/none/keys?keys=stream | 200 {'keys':[]}
            /buckets/b/index/age_int/30 | 200 {'keys':['ann']}
            /buckets/b/index/age_int/-10/10?return_terms=true | 200 {'results':[{'-7':'ann'}]}
            /buckets/b/index/path_bin/a%2Fb | 200 {'keys':['b\\'\\uDCFF']}
            /buckets/b/index/$key/a/z?term_regex=n%2B | 200 {'keys':['ann']}
            /buckets/b/keys | 400 To list keys, add ?keys=true or ?keys=stream
            /buckets/b/index/age_int | 400 An index query's path ends in index/NAME/TERM or index/NAME/MIN/MAX
            /buckets/b/index/age_int/1/2?term_regex=1 | 400 Can not use term regular expression in integer query
            /buckets/b/index/age_int/1?continuation=AAAA | 400 Invalid continuation: no query here gave it
            /types/nope/buckets?buckets=true | 404 Unknown bucket type: nope
            """;
        for (String line : cases.lines().toList()) {
            String target = line.substring(0, line.indexOf('|')).strip();
            String summary = line.substring(line.indexOf('|') + 1).strip();
            assertThat(get(target).summary()).as(line).isEqualTo(summary);
        }
    }

    @Test
    void pagesAndStreams() throws IOException {
        String ages = "/buckets/b/index/age_int/-10/99?max_results=2";
        String continuation = get(ages).json().get("continuation").asString();
        assertThat(get(ages + "&continuation=" + continuation).summary()).isEqualTo("200 {'keys':['ann']}");

        Got stream = get(ages + "&stream=true");
        String boundary = "\r\n--" + stream.header("Content-Type").replace("multipart/mixed;boundary=", "");
        String part = boundary + "\r\nContent-Type: application/json\r\n\r\n";
        assertThat(stream.body())
                .startsWith(part + "{\"keys\":[\"ann\",")
                .endsWith(part + "{\"continuation\":\"" + continuation + "\"}" + boundary + "--\r\n");
    }

    @Test
    void aLongListIsOneDocumentInChunks() throws IOException {
        for (int i = 0; i < 9; i++) call("PUT", "/buckets/long/keys/" + i + "-".repeat(30_000), "", TEXT);
        Got list = get("/buckets/long/keys?keys=true");
        assertThat(list.header("Transfer-Encoding")).isEqualTo("chunked");
        assertThat(list.json().get("keys")).hasSize(9);
        assertThat(call("HEAD", "/buckets/long/keys?keys=true", "").status()).isEqualTo(200);
        assertThat(get("/stats").json().get("vnode_index_writes_total").asLong())
                .isEqualTo(2);
    }
}
