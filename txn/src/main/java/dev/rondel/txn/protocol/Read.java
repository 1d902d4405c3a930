package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.txn.Reading;
import dev.rondel.txn.Row;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Reads keys at one time from a quorum of each. */
final class Read extends Round<List<Ask.Found>> {
    private final List<Key> keys;
    private final List<Bytes> addresses;
    private final long at;
    /** Whether the time is only a guess at one that includes every commit so far. */
    private final boolean isGuess;

    private final long deadline;
    private final Reply<Reading> reply;

    private Read(
            Parts parts,
            List<Key> keys,
            List<Bytes> addresses,
            long at,
            boolean isGuess,
            long deadline,
            Reply<Reading> reply) {
        super(parts, Group.ofAll(addresses), Reach.QUORUM, deadline, reply::failed);
        this.keys = keys;
        this.addresses = addresses;
        this.at = at;
        this.isGuess = isGuess;
        this.deadline = deadline;
        this.reply = reply;
    }

    static void now(
            Parts parts, Clock clock, List<Key> keys, List<Bytes> addresses, long deadline, Reply<Reading> reply) {
        new Read(parts, keys, addresses, clock.now(), true, deadline, reply).start();
    }

    static void at(Parts parts, long time, List<Key> keys, List<Bytes> addresses, long deadline, Reply<Reading> reply) {
        new Read(parts, keys, addresses, time, false, deadline, reply).start();
    }

    @Override
    void check() {
        Retention retention = parts.retention();
        if (at >= retention.horizon().collected()) return;
        for (Key key : keys) retention.checkKept(key.bucket(), Checks.transactional(key.bucket(), state), at);
    }

    @Override
    Ask<List<Ask.Found>> askOf(NodeId node) {
        return new Ask.Read(state.epoch(), at, keptBy(node, addresses, address -> address));
    }

    @Override
    long bytesOf(List<Ask.Found> answer) {
        return answer.stream()
                .mapToLong(found -> found.version().value().length())
                .sum();
    }

    @Override
    void done() {
        Map<Bytes, Version> versions = new HashMap<>();
        long highest = at;
        for (Map.Entry<NodeId, List<Ask.Found>> answer : answers.entrySet()) {
            Iterator<Ask.Found> all = answer.getValue().iterator();
            for (Bytes address : keptBy(answer.getKey(), addresses, each -> each)) {
                Ask.Found found = all.next();
                versions.merge(address, found.version(), Version::newer);
                highest = Math.max(highest, found.newest());
            }
        }
        if (isGuess && highest > at) {
            at(parts, highest, keys, addresses, deadline, reply);
            return;
        }
        List<Row> rows = new ArrayList<>(keys.size());
        for (int i = 0; i < keys.size(); i++)
            rows.add(versions.getOrDefault(addresses.get(i), Version.NONE).asRow(keys.get(i)));
        reply.ok(new Reading(at, rows));
    }
}
