package dev.rondel.txn.protocol;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Reply;
import java.util.List;

/** Raises a quorum's floors under some address prefixes, and waits for the writes prepared there. */
final class Settling extends Round<Long> {
    private final List<Bytes> prefixes;
    private final long at;
    private final boolean waitsForAll;
    private final Reply<Long> reply;

    private Settling(
            Parts parts, List<Bytes> prefixes, long at, boolean waitsForAll, long deadline, Reply<Long> reply) {
        super(parts, Group.ofAll(prefixes), Reach.ALL, deadline, reply::failed);
        this.prefixes = prefixes;
        this.at = at;
        this.waitsForAll = waitsForAll;
        this.reply = reply;
    }

    /** Finds a time that includes every commit acknowledged so far. */
    static void latest(Parts parts, Clock clock, List<Bytes> prefixes, long deadline, Reply<Long> reply) {
        new Settling(parts, prefixes, clock.now(), false, deadline, reply).start();
    }

    /** Makes sure that no more commits land at or below the time, and that all which did are applied where reachable. */
    static void close(Parts parts, long time, List<Bytes> prefixes, long deadline, Reply<Long> reply) {
        new Settling(parts, prefixes, time, true, deadline, Reply.of(floor -> reply.ok(time), reply::failed)).start();
    }

    /** The prefixes of a bucket's keys in the partitions of one slice. */
    static List<Bytes> prefixes(BucketId bucket, int slice, int slices, ClusterState state) {
        int nVal = Checks.transactional(bucket, state).nVal();
        return Group.withNVal(nVal, state).stream()
                .filter(group -> group.partition() % slices == slice)
                .map(group -> Address.prefix(group, bucket).toBytes())
                .toList();
    }

    @Override
    Ask<Long> askOf(NodeId node) {
        return new Ask.Settle(state.epoch(), at, keptBy(node, prefixes, prefix -> prefix));
    }

    @Override
    boolean isDecisive() {
        return !waitsForAll;
    }

    @Override
    void done() {
        reply.ok(answers.values().stream().reduce(at, Math::max));
    }
}
