package dev.rondel.lab.process;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.core.query.Location;
import com.basho.riak.client.core.query.Namespace;
import com.basho.riak.client.core.query.RiakObject;
import com.basho.riak.client.core.util.BinaryValue;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/** Set-up for Basho's Java client, which keeps all of its defaults. */
final class JavaClient {
    private JavaClient() {}

    static RiakClient connect(Cluster cluster) {
        return BashoClient.connect(cluster);
    }

    static Namespace newBucket(String type) {
        return new Namespace(type, UUID.randomUUID().toString());
    }

    static Location newKey(String type) {
        return new Location(newBucket(type), "key");
    }

    static RiakObject text(String value) {
        return new RiakObject().setContentType("text/plain").setValue(BinaryValue.create(value));
    }

    static List<String> strings(Collection<BinaryValue> values) {
        return values.stream().map(BinaryValue::toStringUtf8).toList();
    }

    static List<String> values(List<RiakObject> siblings) {
        return strings(siblings.stream().map(RiakObject::getValue).toList());
    }
}
