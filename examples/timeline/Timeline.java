import static java.nio.charset.StandardCharsets.UTF_8;

import module java.base;
import module java.net.http;

/**
 * A social timeline kept in one set: filled, read newest first a page at a time, and trimmed. With {@code bin/rondel
 * dev} running:
 *
 * <pre>java examples/timeline/Timeline.java [ENTRIES [HOST:PORT [BUCKET_TYPE]]]</pre>
 *
 * The JDK has no JSON parser, so entries hold nothing that JSON escapes, and replies are read with patterns.
 */
public final class Timeline {
    private static final int BATCH = 1_000;
    private static final int PAGE = 5;
    private static final Instant FIRST_POST = Instant.parse("2025-01-01T00:00:00Z");
    private static final Pattern ENTRY = Pattern.compile("[0-9T:Z-]{20} post-\\d+");

    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String url;

    private Timeline(String url) {
        this.url = url;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length > 3 || (args.length > 0 && !args[0].matches("[1-9]\\d{0,8}"))) {
            System.err.println("usage: java Timeline.java [ENTRIES [HOST:PORT [BUCKET_TYPE]]]");
            System.exit(2);
        }
        int entries = args.length > 0 ? Integer.parseInt(args[0]) : 1_000_000;
        String node = args.length > 1 ? args[1] : "127.0.0.1:8098";
        String type = args.length > 2 ? args[2] : "sets";
        Timeline timeline = new Timeline(
                "http://%s/types/%s/buckets/timelines/datatypes/%s".formatted(node, type, UUID.randomUUID()));
        try {
            timeline.show(entries);
        } catch (ConnectException refused) {
            System.err.println("Nothing answers at " + node + "; start a cluster with bin/rondel dev");
            System.exit(1);
        }
    }

    private void show(int entries) throws IOException, InterruptedException {
        for (int from = 0; from < entries - 1; from += BATCH) post(from, Math.min(from + BATCH, entries - 1));
        String written = post(entries - 1, entries);
        System.out.printf("%s holds %d entries%n", url, count());

        // at_least makes the first page show the last post, whichever replicas serve it.
        String newestFirst = "reverse=true&max_results=" + PAGE;
        Optional<String> more = Optional.of("at_least=" + encode(written));
        for (int number = 1; number <= 3 && more.isPresent(); number++) {
            String page = get(newestFirst + "&" + more.get());
            System.out.printf("page %d%n  %s%n", number, String.join("\n  ", entriesOf(page)));
            more = text(page, "continuation").map(continuation -> "continuation=" + encode(continuation));
        }

        trimBefore(FIRST_POST.plusSeconds(entries / 10));
        System.out.printf("trimmed to %d entries, of which the oldest is %s%n",
                count(), entriesOf(get("max_results=1")).getFirst());
    }

    /** An entry starts with its time, so the set's bytewise order is the order of posting. Returns a context. */
    private String post(int from, int to) throws IOException, InterruptedException {
        List<String> posts = IntStream.range(from, to).mapToObj(n -> FIRST_POST.plusSeconds(n) + " post-" + n).toList();
        return text(update("{\"add_all\":%s}".formatted(array(posts))), "context").orElseThrow();
    }

    /** The context of each page is good for removing what that page showed. */
    private void trimBefore(Instant cutoff) throws IOException, InterruptedException {
        String oldest = "end=%s&max_results=%d".formatted(encode(cutoff.toString()), BATCH);
        Optional<String> more = Optional.of("");
        while (more.isPresent()) {
            String page = get(oldest + more.get());
            List<String> old = entriesOf(page);
            if (!old.isEmpty()) {
                String context = text(page, "context").orElseThrow();
                update("{\"remove_all\":%s,\"context\":\"%s\"}".formatted(array(old), context));
            }
            more = text(page, "continuation").map(continuation -> "&continuation=" + encode(continuation));
        }
    }

    private long count() throws IOException, InterruptedException {
        return Long.parseLong(get("count=true").replaceAll("\\D", ""));
    }

    private String get(String query) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(url + "?" + query)));
    }

    private String update(String json) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(url + "?return_context=true"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json)));
    }

    private String send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) throw new IOException(response.statusCode() + " " + response.body());
        return response.body();
    }

    private static List<String> entriesOf(String json) {
        return ENTRY.matcher(json).results().map(MatchResult::group).toList();
    }

    private static Optional<String> text(String json, String name) {
        return Pattern.compile("\"" + name + "\":\"([^\"]*)\"")
                .matcher(json)
                .results()
                .map(match -> match.group(1))
                .findFirst();
    }

    private static String array(List<String> entries) {
        return entries.stream().collect(Collectors.joining("\",\"", "[\"", "\"]"));
    }

    private static String encode(String parameter) {
        return URLEncoder.encode(parameter, UTF_8);
    }
}
