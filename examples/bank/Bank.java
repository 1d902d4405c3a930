import module java.base;
import module java.net.http;

/**
 * Tellers move money between a few accounts at once, while an auditor adds them up and always finds the same total.
 * With {@code bin/rondel dev} running:
 *
 * <pre>java examples/bank/Bank.java [HOST:PORT]</pre>
 */
public final class Bank {
    private static final int ACCOUNTS = 10;
    private static final int OPENING_BALANCE = 100;
    private static final int TELLERS = 4;
    private static final int TRANSFERS_EACH = 25;

    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String bucket = "bank-" + UUID.randomUUID().toString().substring(0, 8);
    private final AtomicInteger retries = new AtomicInteger();
    private final String node;

    private Bank(String node) {
        this.node = node;
    }

    public static void main(String[] args) throws Exception {
        String node = args.length > 0 ? args[0] : "127.0.0.1:8098";
        ExecutorService tellers = Executors.newFixedThreadPool(TELLERS);
        try {
            new Bank(node).trade(tellers);
        } catch (ConnectException e) {
            System.err.println("No node answers at " + node + "; start one with bin/rondel dev.");
            System.exit(1);
        } finally {
            tellers.shutdownNow();
        }
    }

    private void trade(ExecutorService tellers) throws Exception {
        String opening = IntStream.range(0, ACCOUNTS)
                .mapToObj(account -> op("create", account, OPENING_BALANCE))
                .collect(Collectors.joining(","));
        body(post("write", "{\"ops\":[" + opening + "]}"));
        System.out.printf("Opened %d accounts in %s with %d in all%n", ACCOUNTS, bucket, audit());

        Callable<Integer> shift = this::work;
        List<Future<Integer>> shifts = Collections.nCopies(TELLERS, shift).stream().map(tellers::submit).toList();
        int audits = 0;
        for (; !shifts.stream().allMatch(Future::isDone); audits++) audit();
        int made = 0;
        for (Future<Integer> ended : shifts) made += ended.get();

        System.out.printf("%d transfers made, %d declined, %d tried again%n",
                made, TELLERS * TRANSFERS_EACH - made, retries.get());
        System.out.printf("%d audits during them, and one after, all found %d%n", audits, audit());
    }

    private int work() throws IOException, InterruptedException {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        int made = 0;
        for (int i = 0; i < TRANSFERS_EACH; i++) {
            int from = random.nextInt(ACCOUNTS);
            if (transfer(from, (from + random.nextInt(1, ACCOUNTS)) % ACCOUNTS, random.nextInt(1, 50))) made++;
        }
        return made;
    }

    /** Gives false if the payer has too little. */
    private boolean transfer(int from, int to, long amount) throws IOException, InterruptedException {
        while (true) {
            String seen = body(post("read", "{\"keys\":[{%s},{%s}]}".formatted(key(from), key(to))));
            long[] balances = numbers("value", seen);
            if (balances[0] < amount) return false;
            HttpResponse<String> reply = post("write", "{\"condition\":%d,\"ops\":[%s,%s]}".formatted(
                    numbers("at", seen)[0],
                    op("update", from, balances[0] - amount),
                    op("update", to, balances[1] + amount)));
            if (reply.statusCode() == 200 || hasCommittedAfterAll(reply)) return true;
            retries.incrementAndGet();
        }
    }

    /** After 412 nothing was written. After 503 the status settles it, so that no payment is made twice. */
    private boolean hasCommittedAfterAll(HttpResponse<String> reply) throws IOException, InterruptedException {
        if (reply.statusCode() == 412) return false;
        String id = new Scanner(reply.body()).findInLine("(?<=\"id\":\")[^\"]+");
        if (id == null) throw failure(reply);
        return body(send(request("/txn/" + id))).contains("committed");
    }

    /** A scan reads one snapshot, so it never sees half of a transfer. */
    private long audit() throws IOException, InterruptedException {
        String rows = body(send(request("/types/txn/buckets/" + bucket + "/scan")));
        long total = LongStream.of(numbers("value", rows)).sum();
        if (total != ACCOUNTS * OPENING_BALANCE) throw new IllegalStateException("the accounts add up to " + total);
        return total;
    }

    private String key(int account) {
        return "\"type\":\"txn\",\"bucket\":\"%s\",\"key\":\"account-%d\"".formatted(bucket, account);
    }

    private String op(String action, int account, long balance) {
        return "{\"op\":\"%s\",%s,\"value\":\"%d\"}".formatted(action, key(account), balance);
    }

    /** The JDK has no JSON parser, so the members with this name are found by a pattern. */
    private static long[] numbers(String name, String json) {
        return new Scanner(json)
                .findAll('"' + name + "\":\"?(\\d+)")
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .toArray();
    }

    private HttpResponse<String> post(String call, String json) throws IOException, InterruptedException {
        return send(request("/txn/" + call).POST(HttpRequest.BodyPublishers.ofString(json)));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://" + node + path));
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private static String body(HttpResponse<String> reply) throws IOException {
        if (reply.statusCode() != 200) throw failure(reply);
        return reply.body();
    }

    private static IOException failure(HttpResponse<String> reply) {
        return new IOException(reply.uri().getPath() + ": " + reply.statusCode() + " " + reply.body());
    }
}
