package dev.rondel.lab.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.lab.formats.Door;
import dev.rondel.vnode.protocol.Tokens;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;

/**
 * A vclock, context or continuation, given a right checksum and sent where it belongs. Whatever it names, the key must
 * be readable afterwards.
 *
 * @param name of the sample's token that is the seed
 * @param request as {@link HttpTarget#request} takes it, with {@code TOKEN} in it
 */
record TokenTarget(Door door, String name, String request) implements Target {
    static Target all() {
        Door door = new WatchedDoor();
        List<TokenTarget> targets = new ArrayList<>();
        String object = "/types/plain/buckets/b/keys/siblings";
        targets.add(new TokenTarget(door, "vclock", "PUT " + object + "|Content-Type: a/b|X-Riak-Vclock: TOKEN||x"));
        targets.add(new TokenTarget(door, "vclock", "DELETE " + object + "|X-Riak-Vclock: TOKEN"));
        targets.add(new TokenTarget(door, "vclock", "GET " + object + "?timeout=99&at_least=TOKEN"));
        targets.add(new TokenTarget(
                door,
                "continuation.index",
                "GET /types/plain/buckets/b/index/age_int/-10/99?max_results=1&continuation=TOKEN"));
        targets.add(new TokenTarget(door, "continuation.scan", "GET /types/txn/buckets/b/scan?continuation=TOKEN"));
        for (String layout : List.of("EMBEDDED", "REFERENCE", "HASHED", "VERSIONED")) {
            String bucket = layout.toLowerCase(Locale.ROOT) + "/buckets/b/";
            String set = "/types/sets_" + bucket + "datatypes/k?timeout=99";
            targets.add(
                    new TokenTarget(
                            door,
                            "context." + layout,
                            "POST " + set
                                    + "|Content-Type: application/json||{\"remove_all\":[\"a\",\"c\"],\"add\":\"d\",\"context\":\"TOKEN\"}"));
            targets.add(new TokenTarget(door, "context." + layout, "GET " + set + "&at_least=TOKEN"));
            targets.add(new TokenTarget(
                    door,
                    "context." + layout,
                    "DELETE /types/sets_" + bucket + "keys/k?timeout=99|X-Riak-Vclock: TOKEN"));
            targets.add(new TokenTarget(
                    door, "continuation." + layout, "GET /types/maps_" + bucket + "datatypes/k?continuation=TOKEN"));
        }
        return new Choice(targets);
    }

    /** An index's continuation is only a position, and has no checksum. */
    private int checksumBytes() {
        return name.equals("continuation.index") ? 0 : Integer.BYTES;
    }

    @Override
    public List<Bytes> seeds() {
        Bytes token = Bytes.wrap(Base64.getDecoder()
                .decode(Filled.CLUSTER
                        .held()
                        .getProperty(name)
                        .replace('-', '+')
                        .replace('_', '/')));
        return List.of(token.slice(0, token.length() - checksumBytes()));
    }

    @Override
    public boolean accepts(Bytes input) {
        Bytes sealed = checksumBytes() == 0 ? input : Tokens.seal(new Encoder().raw(input));
        String token = Base64.getEncoder().encodeToString(sealed.toArray());
        boolean isRead = request.startsWith("GET");
        boolean served = HttpTarget.isServed(
                door, HttpTarget.request(request.replace("TOKEN", isRead ? URLEncoder.encode(token, UTF_8) : token)));
        if (isRead) return served;
        String path = request.split("[ ?|]", 3)[1].replace("keys/k", "datatypes/k");
        String after = door.exchange(Door.Protocol.HTTP, HttpTarget.request("GET " + path + "?r=all"))
                .toUtf8();
        if (!after.matches("(?s)HTTP/1.1 (200|300|404).*")) throw new AssertionError(path + " then got " + after);
        return served;
    }

    @Override
    public long allowanceBytes() {
        return WatchedDoor.ALLOWANCE_BYTES;
    }
}
