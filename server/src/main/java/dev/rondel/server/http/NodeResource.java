package dev.rondel.server.http;

import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Work;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Key;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What a node tells of itself and of the ring. */
final class NodeResource {
    /** Clients use a feature only if they find its resource here. */
    private static final Map<String, String> RESOURCES = new TreeMap<>(Map.of(
            "riak_kv_wm_bucket_type", "/types",
            "riak_kv_wm_buckets", "/buckets",
            "riak_kv_wm_counter", "/buckets",
            "riak_kv_wm_crdt", "/types",
            "riak_kv_wm_index", "/buckets",
            "riak_kv_wm_object", "/buckets",
            "riak_kv_wm_ping", "/ping",
            "riak_kv_wm_preflist", "/types",
            "riak_kv_wm_props", "/buckets",
            "riak_kv_wm_stats", "/stats"));

    private final Service service;

    NodeResource(Service service) {
        this.service = service;
    }

    Work ping(Incoming request) {
        return Work.answering(Need.LOGIN, request.respond(HttpResponseStatus.OK).text("OK"));
    }

    Work resources(Incoming request) {
        return showing(Need.LOGIN, request, () -> RESOURCES);
    }

    Work stats(Incoming request) {
        return showing(Need.of(Permission.STATUS), request, service::stats);
    }

    Work preflist(Incoming request, Key key) {
        return showing(
                Need.on(Permission.GET_PREFLIST, key.bucket()),
                request,
                () -> Map.of(
                        "preflist",
                        service.preflist(key).stream().map(NodeResource::plain).toList()));
    }

    private static Map<String, Object> plain(Database.Replica replica) {
        return new TreeMap<>(Map.of(
                "partition", replica.partition(), "node", replica.node().toString(), "primary", replica.primary()));
    }

    private static Work showing(Need need, Incoming request, Supplier<Object> document) {
        return Work.local(need, () -> request.respond(HttpResponseStatus.OK).json(Json.write(document.get())));
    }
}
