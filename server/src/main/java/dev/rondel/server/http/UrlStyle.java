package dev.rondel.server.http;

import static dev.rondel.server.http.Octets.escape;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;

/** The three generations of Riak's paths. A response uses that of its request. */
enum UrlStyle {
    OLD,
    BUCKETS,
    TYPES;

    String location(Key key) {
        String type = this == TYPES ? "/types/" + escape(key.bucket().type()) : "";
        return type + keyPath(key.bucket().name(), key.name());
    }

    /** Without the type, which links do not have. */
    String bucketPath(Bytes bucket) {
        return (this == OLD ? "/riak/" : "/buckets/") + escape(bucket);
    }

    String keyPath(Bytes bucket, Bytes key) {
        return bucketPath(bucket) + (this == OLD ? "/" : "/keys/") + escape(key);
    }
}
