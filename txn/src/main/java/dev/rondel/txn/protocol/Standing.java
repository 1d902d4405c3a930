package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.storage.Batch;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.local.Site;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether this node still holds all that it has voted for, and all that it was handed. A stored mark says as which
 * member, and under which rings, that was last true. The mark goes with the rows, so a lost disk loses it too.
 */
final class Standing {
    private static final Logger LOG = LoggerFactory.getLogger(Standing.class);
    private static final int FORMAT = 1;

    /** Followed by a node's name, and set to the ring version of the last handover that went ahead without it. */
    static final String MISSED_ENTRY = "txn/missed/";

    /** @param tenure changes when the node joins another cluster, loses data, or misses a handover */
    private record Mark(long tenure, long ring, long nextRing) {
        static Mark of(ClusterState state, NodeId self) {
            Member member = state.member(self);
            Encoder tenure = new Encoder()
                    .fixed64(state.clusterId())
                    .optionalBytes(state.entries().get(MISSED_ENTRY + self));
            if (member != null)
                tenure.fixed64(member.incarnation()).fixed64(member.profile().dataId());
            Ring next = state.nextRing();
            long ring = digest(state.ring());
            return new Mark(tenure.toBytes().hash64(), ring, next == null ? ring : digest(next));
        }

        static Mark decode(Decoder in) {
            in.format("the transactional data", FORMAT);
            return new Mark(in.fixed64(), in.fixed64(), in.fixed64());
        }

        Bytes toBytes() {
            return new Encoder()
                    .u8(FORMAT)
                    .fixed64(tenure)
                    .fixed64(ring)
                    .fixed64(nextRing)
                    .toBytes();
        }

        /** A ring that was never the next one came with no handover. */
        boolean follows(Mark earlier) {
            return tenure == earlier.tenure && (ring == earlier.ring || ring == earlier.nextRing);
        }

        private static long digest(Ring ring) {
            Encoder out = new Encoder();
            for (int partition = 0; partition < ring.size(); partition++)
                out.list(ring.preferenceList(partition), NodeId::encode);
            return out.toBytes().hash64();
        }
    }

    private final Site site;
    private final Runnable afterDamage;
    private @Nullable Mark mark;
    private @Nullable ClusterState checkedAt;
    private long damageSeen;
    private long losses;

    Standing(Site site, Runnable afterDamage) {
        this.site = site;
        this.afterDamage = afterDamage;
        Bytes stored = site.store().row(Table.MARK);
        mark = stored == null ? null : Mark.decode(new Decoder(stored));
        // Now, as the store is about to forget the damage. A disk that refuses this remembers it.
        if (site.store().damageCount() > 0 && site.store().refusal() == null) store(null);
    }

    boolean isWhole() {
        try {
            review();
            return mark != null && !isLossUnrecorded();
        } catch (WriteRefusedException refusal) {
            LOG.debug("The mark of transactional data waits for the disk", refusal);
            return false;
        }
    }

    /** Peers have shown that this node's data is an old copy, and the log has yet to give it a new tenure. */
    boolean isLossUnrecorded() {
        return site.cluster().showsLoss(site.self());
    }

    /** Rises whenever rows may have been lost, which spoils a recovery under way. */
    long losses() {
        return losses;
    }

    /** Says that the node has copied back all that the others hold. Throws if the disk refuses. */
    void recovered() {
        store(Mark.of(site.cluster().state(), site.self()));
    }

    private void review() {
        long damage = site.store().damageCount();
        if (damage != damageSeen) {
            store(null);
            afterDamage.run();
            damageSeen = damage;
            losses++;
        }
        ClusterState state = site.cluster().state();
        if (mark == null || state.equals(checkedAt)) return;
        Mark now = Mark.of(state, site.self());
        if (!now.equals(mark)) store(now.follows(mark) ? now : null);
        checkedAt = state;
    }

    private void store(@Nullable Mark next) {
        Batch batch = new Batch();
        if (next == null) batch.deleteRow(Table.MARK);
        else batch.putRow(Table.MARK, next.toBytes());
        site.store().write(batch);
        mark = next;
    }
}
