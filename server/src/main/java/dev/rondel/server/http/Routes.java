package dev.rondel.server.http;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.monitor.Monitor;
import dev.rondel.server.security.Need;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.Unsupported;
import dev.rondel.server.service.shell.Work;
import dev.rondel.vnode.Key;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the work for each request by its path and method. */
final class Routes {
    private static final Pattern SITE =
            Pattern.compile("https?://([^/?#]*+).*", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private final Service service;
    private final ObjectResource objects;
    private final DataTypeResource dataTypes;
    private final QueryResource queries;
    private final PropertyResource properties;
    private final NodeResource node;
    private final TransactionResource transactions;
    private final MonitorResource monitor;

    Routes(Service service, Monitor monitor) {
        this.service = service;
        this.objects = new ObjectResource(service);
        this.dataTypes = new DataTypeResource(service);
        this.queries = new QueryResource(service);
        this.properties = new PropertyResource(service);
        this.node = new NodeResource(service);
        this.transactions = new TransactionResource(service);
        this.monitor = new MonitorResource(monitor);
    }

    Work workFor(Incoming request) {
        for (String header : List.of("Origin", "Referer")) {
            if (isForeign(request, header)) {
                return Work.answering(
                        Need.NOTHING,
                        request.respond(HttpResponseStatus.FORBIDDEN)
                                .text("Refused: the " + header + " header names another site\n"));
            }
        }
        List<String> path = request.path();
        if (path.isEmpty()) return only("GET", request, node::resources);
        List<String> rest = from(path, 1);
        return switch (path.get(0)) {
            case "ping" -> leaf(request, rest, node::ping);
            case "stats" -> leaf(request, rest, node::stats);
            case "health" -> leaf(request, rest, monitor::health);
            case "ready" -> leaf(request, rest, monitor::ready);
            case "metrics" -> leaf(request, rest, monitor::metrics);
            case "console" -> only("GET", request, _ -> console(request, String.join("/", rest)));
            case "types" -> types(request, rest);
            case "buckets" -> buckets(request, UrlStyle.BUCKETS, BucketId.DEFAULT_TYPE, rest);
            case "txn" -> rest.size() == 1 ? transaction(request, rest.get(0)) : unknown(request);
            case "riak" -> old(request, rest);
            case "mapred" -> throw Errors.unsupported(Unsupported.MAP_REDUCE);
            case "search", "solr" -> throw Errors.unsupported(Unsupported.SEARCH);
            case "ts" -> throw Errors.unsupported(Unsupported.TIME_SERIES);
            default -> unknown(request);
        };
    }

    /** Keeps a page of another site from using a visitor's browser to reach the node. */
    private static boolean isForeign(Incoming request, String header) {
        String url = request.header(header);
        if (url == null) return false;
        Matcher site = SITE.matcher(url);
        return !site.matches() || !site.group(1).equalsIgnoreCase(request.header("Host"));
    }

    private Work console(Incoming request, String name) {
        return switch (name) {
            case "" -> monitor.file(request, MonitorResource.PAGE);
            case "overview" -> monitor.overview(request);
            case "key" -> monitor.inspect(request);
            default -> MonitorResource.isFile(name) ? monitor.file(request, name) : unknown(request);
        };
    }

    private Work types(Incoming request, List<String> path) {
        if (path.size() < 2) return unknown(request);
        Bytes type = Octets.bytes(path.get(0));
        if (path.get(1).equals("buckets")) return buckets(request, UrlStyle.TYPES, type, from(path, 2));
        if (!from(path, 1).equals(List.of("props"))) return unknown(request);
        return switch (request.method()) {
            case "GET" -> properties.getType(request, type);
            case "PUT" -> properties.setType(request, type);
            default -> notAllowed(request, "GET, HEAD, PUT");
        };
    }

    private Work buckets(Incoming request, UrlStyle style, Bytes type, List<String> path) {
        if (path.isEmpty()) return only("GET", request, _ -> queries.buckets(request, type));
        if (path.size() < 2) return unknown(request);
        BucketId bucket = new BucketId(type, Octets.bytes(path.get(0)));
        List<String> rest = from(path, 2);
        return switch (path.get(1)) {
            case "keys" -> keys(request, style, bucket, rest);
            case "datatypes" -> dataTypes(request, bucket, rest);
            case "counters" ->
                style == UrlStyle.BUCKETS && rest.size() == 1 ? counter(request, key(bucket, rest)) : unknown(request);
            case "scan" -> leaf(request, rest, _ -> transactions.scan(request, bucket));
            case "props" -> rest.isEmpty() ? bucketProps(request, bucket, "") : unknown(request);
            case "index" -> only("GET", request, _ -> queries.index(request, bucket, rest));
            default -> unknown(request);
        };
    }

    private Work old(Incoming request, List<String> path) {
        if (path.isEmpty()) return buckets(request, UrlStyle.OLD, BucketId.DEFAULT_TYPE, path);
        BucketId bucket = new BucketId(BucketId.DEFAULT_TYPE, Octets.bytes(path.get(0)));
        String keys = request.parameter("keys");
        boolean aboutKeys =
                path.size() > 1 || request.method().equals("POST") || (keys != null && !keys.equals("false"));
        return aboutKeys ? keys(request, UrlStyle.OLD, bucket, from(path, 1)) : bucketProps(request, bucket, ", POST");
    }

    private Work keys(Incoming request, UrlStyle style, BucketId bucket, List<String> path) {
        if (path.isEmpty()) {
            if (request.method().equals("GET")) return queries.keys(request, bucket);
            return only(
                    "POST",
                    request,
                    _ -> objects.put(
                            request, style, new Key(bucket, service.newKeyName(bucket, request.body())), true));
        }
        Key key = key(bucket, path);
        if (from(path, 1).equals(List.of("preflist"))) return only("GET", request, _ -> node.preflist(request, key));
        if (path.size() > 1 && path.get(1).contains(",")) throw Errors.unsupported(Unsupported.LINK_WALKING);
        if (path.size() > 1) return unknown(request);
        return switch (request.method()) {
            case "GET" -> objects.get(request, style, key);
            case "PUT", "POST" -> objects.put(request, style, key, false);
            case "DELETE" -> objects.delete(request, key);
            default -> notAllowed(request, "GET, HEAD, PUT, POST, DELETE");
        };
    }

    private Work dataTypes(Incoming request, BucketId bucket, List<String> path) {
        if (path.size() > 1) return unknown(request);
        if (bucket.hasDefaultType())
            return DataTypeResource.redirectToCounter(
                    request, path.isEmpty() ? new Key(bucket, Bytes.EMPTY) : key(bucket, path));
        if (path.isEmpty())
            return only("POST", request, _ -> dataTypes.update(request, new Key(bucket, service.newKeyName()), true));
        return switch (request.method()) {
            case "GET" -> dataTypes.read(request, key(bucket, path));
            case "POST" -> dataTypes.update(request, key(bucket, path), false);
            default -> notAllowed(request, "GET, HEAD, POST");
        };
    }

    private Work transaction(Incoming request, String name) {
        return switch (name) {
            case "read" -> only("POST", request, transactions::read);
            case "write" -> only("POST", request, transactions::write);
            default -> only("GET", request, _ -> transactions.status(request, name));
        };
    }

    private Work counter(Incoming request, Key key) {
        return switch (request.method()) {
            case "GET" -> dataTypes.readCounter(request, key);
            case "POST" -> dataTypes.updateCounter(request, key);
            default -> notAllowed(request, "GET, HEAD, POST");
        };
    }

    private Work bucketProps(Incoming request, BucketId bucket, String otherMethods) {
        return switch (request.method()) {
            case "GET" -> properties.getBucket(request, bucket);
            case "PUT" -> properties.setBucket(request, bucket);
            case "DELETE" -> properties.resetBucket(request, bucket);
            default -> notAllowed(request, "GET, HEAD, PUT, DELETE" + otherMethods);
        };
    }

    private static Key key(BucketId bucket, List<String> path) {
        return new Key(bucket, Octets.bytes(path.get(0)));
    }

    private static List<String> from(List<String> path, int start) {
        return path.subList(start, path.size());
    }

    /** A resource that can only be read, and has no paths below it. */
    private static Work leaf(Incoming request, List<String> below, Function<Incoming, Work> resource) {
        return below.isEmpty() ? only("GET", request, resource) : unknown(request);
    }

    private static Work only(String method, Incoming request, Function<Incoming, Work> resource) {
        return request.method().equals(method)
                ? resource.apply(request)
                : notAllowed(request, method.equals("GET") ? "GET, HEAD" : method);
    }

    private static Work notAllowed(Incoming request, String allowed) {
        return Work.answering(
                Need.LOGIN,
                request.respond(HttpResponseStatus.METHOD_NOT_ALLOWED)
                        .header("Allow", allowed)
                        .text("Allowed here: " + allowed + "\n"));
    }

    private static Work unknown(Incoming request) {
        return Work.answering(
                Need.LOGIN,
                request.respond(HttpResponseStatus.NOT_FOUND).text("No such path; GET / lists the resources\n"));
    }
}
