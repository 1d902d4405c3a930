package dev.rondel.lab.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.formats.Door;
import java.util.List;
import java.util.stream.Stream;

/** What a client sends to the HTTP port. The first request's Content-Length is mended, so that its body is read. */
final class HttpTarget implements Target {
    /** What the sample leaves out: a request line, perhaps headers, and perhaps a body, with bars between. */
    private static final String MORE = """
            GET /ping
            GET /stats
            GET /
            GET /console/overview
            GET /console/key?type=maps_hashed&bucket=b&key=k
            GET /riak/untyped?keys=stream&props=false
            POST /riak/untyped?returnbody=true&w=1&dw=one&pw=0&node_confirms=1&timeout=99|Content-Type: a/b|Content-Encoding: gzip||x
            HEAD /types/plain/buckets/b/keys/ann?r=all&pr=1&notfound_ok=false&basic_quorum=true|If-None-Match: "a", W/"b"
            GET /types/plain/buckets/b/keys/ann|If-Modified-Since: Sun, 06 Nov 1994 08:49:37 GMT|Origin: http://localhost
            GET /types/plain/buckets/b/keys/siblings?vtag=x|Accept: text/plain;q=0.5, */*
            GET /types/plain/buckets/b/keys/ann/preflist
            PUT /types/txn/buckets/b/keys/a|Content-Type: a/b|If-Match: "1"|If-Unmodified-Since: 1800000000000000||x
            PUT /types/plain/buckets/b/keys/new|Content-Type: a/b|If-None-Match: *|Expect: 100-continue||x
            DELETE /types/maps_hashed/buckets/b/keys/k?rw=1
            DELETE /buckets/untyped/props
            PUT /types/sets/props|Content-Type: application/json||{"props":{"n_val":2,"precommit":[],"linkfun":{"mod":"m","fun":"f"}}}
            GET /types/plain/buckets/b/index/$key/a/z?stream=true&pagination_sort=true
            GET /types/plain/buckets/b/index/age_int/41
            GET /types/maps_hashed/buckets/b/datatypes/k?field=n_counter&field=in_map&include_context=false
            GET /types/maps_reference/buckets/b/datatypes/k?context_only=true
            POST /types/maps_hashed/buckets/b/datatypes?returnbody=true&return_context=true|Content-Type: application/json||{"update":{"\\udc80_flag":"enable"}}
            GET /types/txn/buckets/b/scan?window=through&since=1800000000000000&until=1800000009000000&slice=0&slices=2&start=a&end=z
            POST /txn/read||{"dataset":"early","keys":[{"type":"txn","bucket":"b","key":"a"}]}
            POST /txn/write||{"id":"01a3185c-7000-7000-8000-000000000000","ops":[{"op":"create","type":"txn","bucket":"b","key":"n","value_base64":"AA==","content_type":"a/b"}]}
            POST /txn/write||{"ops":[{"op":"create","type":"maps_versioned","bucket":"b","key":"n","value":{"update":{"n_counter":1}}}]}
            """;

    private final Door door = new WatchedDoor();

    @Override
    public List<Bytes> seeds() {
        return Stream.concat(Filled.CLUSTER.requests().stream(), MORE.lines().map(HttpTarget::request))
                .distinct()
                .toList();
    }

    static Bytes request(String line) {
        String[] first = (line.contains("||") ? line : line + "||").split("\\|", 2);
        return Bytes.utf8((first[0] + " HTTP/1.1|Host: localhost|Content-Length: 0|" + first[1]).replace("|", "\r\n"));
    }

    @Override
    public boolean accepts(Bytes input) {
        return isServed(door, input);
    }

    static boolean isServed(Door door, Bytes request) {
        String text = ISO_8859_1.decode(request.asBuffer()).toString();
        int body = text.indexOf("\r\n\r\n") + 4;
        String mended = text.replaceFirst("Content-Length: \\d+", "Content-Length: " + (text.length() - body));
        return door.exchange(Door.Protocol.HTTP, Bytes.wrap(mended.getBytes(ISO_8859_1)))
                .toUtf8()
                .matches("(?s)HTTP/1.. [123].*");
    }

    @Override
    public long allowanceBytes() {
        return WatchedDoor.ALLOWANCE_BYTES;
    }
}
