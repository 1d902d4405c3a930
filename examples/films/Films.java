import module java.base;
import module java.net.http;

/**
 * A film database that keeps each role twice, in the film's row and in the actor's, and corrects both at once. With
 * {@code bin/rondel dev} running:
 *
 * <pre>java examples/films/Films.java [HOST:PORT]</pre>
 *
 * The JDK has no JSON parser, so values hold nothing that JSON escapes, and replies are read with patterns.
 */
public final class Films {
    private static final int STALE = 412;

    private record Rows(String at, String film, String actor) {}

    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String run = UUID.randomUUID().toString().substring(0, 8);
    private final String film = key("films", "Casablanca");
    private final String actor = key("actors", "Ingrid Bergman");
    private final String node;

    private Films(String node) {
        this.node = node;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        String node = args.length > 0 ? args[0] : "127.0.0.1:8098";
        try {
            new Films(node).tell();
        } catch (ConnectException e) {
            System.err.println("No node answers at " + node + "; start one with bin/rondel dev.");
            System.exit(1);
        }
    }

    private void tell() throws IOException, InterruptedException {
        post("write", 200, "{\"ops\":[%s,%s]}".formatted(
                op("create", film, "Humphrey Bogart as Rick Blaine, Ingrid Bergman as Elsa Lund"),
                op("create", actor, "Elsa Lund in Casablanca, Alicia Huberman in Notorious")));
        Rows entered = show("As entered", "null");

        post("write", 200, renaming(entered, "Elsa Lund", "Ilsa Lund"));
        show("Corrected in one transaction", "null");

        post("write", STALE, renaming(entered, "Elsa Lund", "Ilse Lund"));
        show("A second editor, working from the old copy, got 412 and changed nothing", "null");

        show("The past is still there", entered.at());
    }

    /** The condition is the time of the read, so the write commits only if neither row has changed since. */
    private String renaming(Rows seen, String role, String name) {
        return "{\"condition\":%s,\"ops\":[%s,%s]}".formatted(
                seen.at(),
                op("update", film, seen.film().replace(role, name)),
                op("update", actor, seen.actor().replace(role, name)));
    }

    /** Reads both rows from one snapshot: that of the time, or for null the present. */
    private Rows show(String title, String at) throws IOException, InterruptedException {
        String reply = post("read", 200, "{\"at\":%s,\"keys\":[{%s},{%s}]}".formatted(at, film, actor));
        List<String> values = all("\"value\":\"([^\"]*)\"", reply);
        Rows rows = new Rows(all("\"at\":(\\d+)", reply).get(0), values.get(0), values.get(1));
        System.out.printf("%s%n  film:  %s%n  actor: %s%n", title, rows.film(), rows.actor());
        return rows;
    }

    private String key(String bucket, String name) {
        return "\"type\":\"txn\",\"bucket\":\"%s-%s\",\"key\":\"%s\"".formatted(bucket, run, name);
    }

    private static String op(String action, String key, String value) {
        return "{\"op\":\"%s\",%s,\"value\":\"%s\"}".formatted(action, key, value);
    }

    private static List<String> all(String pattern, String json) {
        return Pattern.compile(pattern).matcher(json).results().map(match -> match.group(1)).toList();
    }

    private String post(String call, int expected, String json) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + node + "/txn/" + call))
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .build();
        HttpResponse<String> reply = http.send(request, HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() != expected)
            throw new IOException(call + ": " + reply.statusCode() + " " + reply.body());
        return reply.body();
    }
}
