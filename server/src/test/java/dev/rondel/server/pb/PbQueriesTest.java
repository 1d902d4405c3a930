package dev.rondel.server.pb;

import static dev.rondel.server.pb.PbClient.errorOf;
import static dev.rondel.server.pb.PbClient.parse;
import static dev.rondel.server.pb.PbClient.quoted;
import static dev.rondel.server.pb.PbClient.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.rondel.pb.RpbCoverageEntry;
import dev.rondel.pb.RpbCoverageReq;
import dev.rondel.pb.RpbCoverageResp;
import dev.rondel.pb.RpbIndexBodyResp;
import dev.rondel.pb.RpbIndexReq;
import dev.rondel.pb.RpbIndexResp;
import dev.rondel.pb.RpbListBucketsReq;
import dev.rondel.pb.RpbListBucketsResp;
import dev.rondel.pb.RpbListKeysReq;
import dev.rondel.pb.RpbListKeysResp;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.server.service.Limits;
import dev.rondel.server.service.Served;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PbQueriesTest extends PbFixture {
    private static final String ALL = "index: '$bucket' qtype: eq ";
    private static final String AGES =
            "index: 'AGE_int' qtype: range range_min: '-99999999999999999999' range_max: '+0100' ";
    private static final int LONG_KEYS = 300;

    @BeforeEach
    void storePeople() throws IOException {
        store("ann", "-7");
        store("bob", "100");
        store("cy", "020");
    }

    private void store(String key, String age) throws IOException {
        client.put("bucket: 'b' key: '%1$s' content { value: 'is %1$s' indexes { key: 'age_int' value: '%2$s' }"
                        .formatted(key, age)
                + " indexes { key: 'name_bin' value: '%s' } }".formatted(key.toUpperCase(Locale.ROOT)));
    }

    /** Far more than the buffers of a socket hold. */
    private void storeLongKeys() throws IOException {
        RpbPutReq.Builder put = parse(RpbPutReq.class, "bucket: 'long' content { value: '' }").toBuilder();
        for (int i = 0; i < LONG_KEYS; i++) {
            client.send(
                    11,
                    put.setKey(ByteString.copyFromUtf8(i + "-".repeat(60_000))).build());
            client.receive(12);
        }
    }

    private RpbIndexResp index(String request) throws IOException {
        return client.call(25, parse(RpbIndexReq.class, "bucket: 'b' " + request), RpbIndexResp.parser());
    }

    @Test
    void answersInOneFrame() throws IOException {
        String cases = """
            index: 'age_int' qtype: eq key: '20' return_terms: true | keys: 'cy'
            index: 'age_int' qtype: eq key: '21' |
            index: 'age_int' qtype: range range_min: '-7' range_max: '99' return_terms: true | results { key: '-7' value: 'ann' } results { key: '20' value: 'cy' }
            index: 'age_int' qtype: range range_min: '99' range_max: '-7' |
            index: 'name_bin' qtype: range range_min: '' range_max: 'Z' term_regex: 'N{2}$' | keys: 'ann'
            index: 'name_bin' qtype: eq key: 'BOB' return_body: true | keys: 'bob'
            index: '$key' qtype: range range_min: 'b' range_max: 'cy' return_terms: true | keys: 'bob' keys: 'cy'
            index: '$key' qtype: range range_min: 'a' range_max: 'z' term_regex: 'o' | keys: 'bob'
            index: '$key' qtype: eq key: 'cy' | keys: 'cy'
            index: '$bucket' qtype: eq key: 'anything' | keys: 'ann' keys: 'bob' keys: 'cy'
            """;
        for (String line : cases.lines().toList()) {
            String request = line.substring(0, line.indexOf('|')).strip();
            String reply = line.substring(line.indexOf('|') + 1).strip();
            assertThat(text(index(request))).as(line).isEqualTo(reply);
        }
    }

    @Test
    void refusesAndGoesOn() throws IOException {
        String cases = """
            index: 'age_int' qtype: eq | Invalid equality query
            index: 'age_int' qtype: eq key: 'x' | Invalid equality query: Could not parse field
            index: 'age' qtype: eq key: 'x' | Invalid equality query: Unknown field type
            index: 'age_int' qtype: range range_min: '1' | Invalid range query
            index: 'age_int' qtype: range range_min: '1' range_max: '2' term_regex: '1' | Can not use term regular expression in integer query
            index: '$bucket' qtype: eq term_regex: '(' | Invalid term regular expression
            index: '$bucket' qtype: eq term_regex: '((a{1000}){1000}){1000}' | Invalid term regular expression
            index: '$bucket' qtype: eq continuation: '!' | Invalid continuation
            index: '$bucket' qtype: eq continuation: 'g2gCYQFhAg==' | Invalid continuation
            index: '$bucket' qtype: eq cover_context: 'x' | Invalid cover context
            index: '$bucket' qtype: eq max_results: 0 | max_results must be at least 1
            index: '$bucket' qtype: eq type: 'nope' | No bucket-type named 'nope'
            """;
        for (String line : cases.lines().toList()) {
            String request = line.substring(0, line.indexOf('|')).strip();
            String error = line.substring(line.indexOf('|') + 1).strip();
            assertThat(errorOf(() -> index(request))).startsWith(error);
            client.ping();
        }
    }

    @Test
    void aRegexThatWouldBacktrackForEverIsAnswered() throws IOException {
        store("a".repeat(5000), "1");
        assertThat(index(ALL + "term_regex: '^(a+)+b$'").getKeysList()).isEmpty();
    }

    @Test
    void aFullPageHasAContinuationEvenIfNothingFollows() throws IOException {
        RpbIndexResp first = index(AGES + "max_results: 2");
        assertThat(text(first)).startsWith("keys: 'ann' keys: 'cy' continuation: ");
        assertThat(text(index(AGES + "max_results: 1 stream: true continuation: " + quoted(first.getContinuation()))))
                .isEqualTo("keys: 'bob'");
        RpbIndexResp end = client.receive(26).parse(RpbIndexResp.parser());
        assertThat(text(end)).matches("continuation: '.+' done: true");
        assertThat(text(index(AGES + "stream: true continuation: " + quoted(end.getContinuation()))))
                .isEqualTo("done: true");
    }

    @Test
    void returnsBodies() throws IOException {
        client.send(25, parse(RpbIndexReq.class, "bucket: 'b' return_body: true max_results: 2 " + ALL));
        RpbIndexBodyResp page = client.receive(42).parse(RpbIndexBodyResp.parser());
        assertThat(page.getObjectsList())
                .extracting(body -> body.getObject().getContent(0).getValue().toStringUtf8())
                .containsExactly("is ann", "is bob");
        assertThat(page.getObjects(0).getObject()).isEqualTo(client.get("bucket: 'b' key: 'ann'"));
        assertThat(page.hasContinuation()).isTrue();
    }

    @Test
    void listsLiveKeysAndTheBucketsThatHoldAny() throws IOException {
        client.put("bucket: 'gone' key: 'k' content { value: '' }");
        client.put("type: 'plain' bucket: 'typed' key: 'k' content { value: '' }");
        client.delete("bucket: 'gone' key: 'k'");
        client.delete("bucket: 'b' key: 'bob'");
        assertThat(text(client.call(17, parse(RpbListKeysReq.class, "bucket: 'b'"), RpbListKeysResp.parser())))
                .isEqualTo("keys: 'ann' keys: 'cy'");
        assertThat(text(client.receive(18).parse(RpbListKeysResp.parser()))).isEqualTo("done: true");
        assertThat(buckets("")).isEqualTo("buckets: 'b'");
        assertThat(buckets("type: 'plain' stream: true")).isEqualTo("buckets: 'typed'");
        assertThat(text(client.receive(16).parse(RpbListBucketsResp.parser()))).isEqualTo("done: true");
    }

    private String buckets(String request) throws IOException {
        return text(client.call(15, parse(RpbListBucketsReq.class, request), RpbListBucketsResp.parser()));
    }

    @Test
    void theSlicesOfAPlanHoldEachKeyOnce() throws IOException {
        List<RpbCoverageEntry> plan = plan("min_partitions: 5");
        assertThat(plan).hasSize(5).allMatch(entry -> text(entry).startsWith("ip: '127.0.0.1' port: 8087 "));
        List<ByteString> keys = new ArrayList<>();
        for (RpbCoverageEntry entry : plan)
            keys.addAll(index(ALL + "cover_context: " + quoted(entry.getCoverContext()))
                    .getKeysList());
        assertThat(keys).extracting(ByteString::toStringUtf8).containsExactlyInAnyOrder("ann", "bob", "cy");
        assertThat(errorOf(() -> plan("replace_cover: " + quoted(plan.get(0).getCoverContext()))))
                .startsWith("insufficient_vnodes_available");
        assertThat(errorOf(() -> plan("min_partitions: 4000000000"))).isEqualTo("min_partitions may be at most 16384");
    }

    private List<RpbCoverageEntry> plan(String request) throws IOException {
        return client.call(70, parse(RpbCoverageReq.class, "bucket: 'b' " + request), RpbCoverageResp.parser())
                .getEntriesList();
    }

    @Test
    void aStalledReaderHoldsUpItsListingAndADisconnectEndsIt() throws IOException {
        storeLongKeys();
        try (PbClient stalled = new PbClient(node)) {
            stalled.call(17, parse(RpbListKeysReq.class, "bucket: 'long'"), RpbListKeysResp.parser());
            // Each round trip gives the loop a turn in which it could have read on.
            for (int i = 0; i < 2 * LONG_KEYS; i++) client.ping();
            assertThat(node.stat("list_fsm_active")).isOne();
        }
        node.untilStat("list_fsm_active", active -> active == 0);
        assertThat(node.stat("vnode_index_reads_total"))
                .as("steps of two keys each")
                .isLessThan(LONG_KEYS / 3);
    }

    @Test
    void aResultTooLargeForOneFrameNamesTheWayOut() throws IOException {
        Limits usual = Served.USUAL;
        restartWith(new Limits(usual.maxObjectBytes(), 10, usual.maxConcurrentRequests(), usual.budgetBytes(), 100));
        storePeople();
        assertThat(errorOf(() -> index(ALL))).endsWith("ask for a stream, or for pages with max_results");
        assertThat(node.stat("index_fsm_active")).isZero();
    }

    @Test
    void refusesIndexEntriesThatWouldMultiplyALongKey() {
        String entries = IntStream.range(0, 200)
                .mapToObj("indexes { key: 'n_int' value: '%d' } "::formatted)
                .collect(Collectors.joining());
        assertThat(errorOf(() -> client.put(
                        "bucket: 'b' key: '%s' content { value: '' %s }".formatted("k".repeat(60_000), entries))))
                .startsWith("an object's index entries may take at most");
    }
}
