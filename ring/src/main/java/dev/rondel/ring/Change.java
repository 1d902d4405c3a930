package dev.rondel.ring;

import dev.rondel.config.BucketId;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What an entry of the log does. The rules are in {@link Membership} and {@link Catalog}. */
sealed interface Change {
    ClusterState applyTo(ClusterState state);

    /** Writes a tag, which is part of the format, and then the fields. */
    void encode(Encoder out);

    static Change decode(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case 0 -> new Join(NodeId.decode(in), in.fixed64(), Profile.decode(in), in.varint());
            case 1 -> new Leave(Exit.decode(in));
            case 2 -> new Clear();
            case 3 -> new Plan(Ring.decode(in));
            case 4 -> new Commit();
            case 5 -> new Transferred(NodeId.decode(in), in.varint());
            case 6 -> new Readmit(NodeId.decode(in), in.fixed64(), in.fixed64());
            case 7 -> new Rename(NodeId.decode(in));
            case 8 -> new CreateType(in.bytes(), PropOverrides.decode(in));
            case 9 -> new ActivateType(in.bytes());
            case 10 -> new UpdateType(in.bytes(), PropOverrides.decode(in));
            case 11 -> new SetBucket(BucketId.decode(in), PropOverrides.decode(in));
            case 12 -> new ResetBucket(BucketId.decode(in));
            case 13 ->
                new Declare(NodeId.decode(in), in.list(type -> Map.entry(type.bytes(), PropOverrides.decode(type))));
            case 14 -> new Describe(NodeId.decode(in), in.fixed64(), Profile.decode(in));
            case 15 -> new Down(NodeId.decode(in));
            case 16 -> new LimitTransfers(in.list(NodeId::decode), in.bool() ? in.smallVarint() : null);
            case 17 -> Recover.decode(in);
            case 40 -> new SetEntry(in.text(), in.optionalBytes());
            default -> throw new MalformedException("unknown kind of metadata change " + tag);
        };
    }

    record Join(NodeId node, long incarnation, Profile profile, long ringVersion) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership()
                    .join(new Member(node, incarnation, Member.Status.JOINING, profile), ringVersion));
        }

        @Override
        public void encode(Encoder out) {
            node.encode(out.u8(0));
            profile.encode(out.fixed64(incarnation));
            out.varint(ringVersion);
        }
    }

    record Leave(Exit exit) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().leave(exit));
        }

        @Override
        public void encode(Encoder out) {
            exit.encode(out.u8(1));
        }
    }

    record Clear() implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().clear());
        }

        @Override
        public void encode(Encoder out) {
            out.u8(2);
        }
    }

    /** Carries the ring itself, so that releases whose claims differ still agree. */
    record Plan(Ring ring) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().plan(ring));
        }

        @Override
        public void encode(Encoder out) {
            ring.encode(out.u8(3));
        }
    }

    record Commit() implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().commit());
        }

        @Override
        public void encode(Encoder out) {
            out.u8(4);
        }
    }

    record Transferred(NodeId node, long ringVersion) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().transferred(node, ringVersion));
        }

        @Override
        public void encode(Encoder out) {
            node.encode(out.u8(5));
            out.varint(ringVersion);
        }
    }

    /** Asked for by a node that read the incarnation {@code lost} under its own name, which proves that one gone. */
    record Readmit(NodeId node, long lost, long incarnation) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().readmit(node, lost, incarnation));
        }

        @Override
        public void encode(Encoder out) {
            node.encode(out.u8(6));
            out.fixed64(lost).fixed64(incarnation);
        }
    }

    record Rename(NodeId node) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().rename(node));
        }

        @Override
        public void encode(Encoder out) {
            node.encode(out.u8(7));
        }
    }

    record Describe(NodeId node, long incarnation, Profile profile) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().describe(node, incarnation, profile));
        }

        @Override
        public void encode(Encoder out) {
            node.encode(out.u8(14));
            profile.encode(out.fixed64(incarnation));
        }
    }

    record Down(NodeId node) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().markDown(node));
        }

        @Override
        public void encode(Encoder out) {
            node.encode(out.u8(15));
        }
    }

    record LimitTransfers(List<NodeId> nodes, @Nullable Integer limit) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.membership().limitTransfers(nodes, limit));
        }

        @Override
        public void encode(Encoder out) {
            out.u8(16).list(nodes, NodeId::encode).bool(limit != null);
            if (limit != null) out.varint(limit);
        }
    }

    /** See {@link Recovery}. Its ring version is above any that the generation it ends can reach. */
    record Recover(long lineage, Map<NodeId, Long> survivors, Ring ring) implements Change {
        static Recover decode(Decoder in) {
            Map<NodeId, Long> survivors = new TreeMap<>();
            for (int left = in.count(); left > 0; left--) survivors.put(NodeId.decode(in), in.fixed64());
            return new Recover(in.varint(), survivors, Ring.decode(in));
        }

        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.inLineage(lineage)
                    .with(state.membership().recover(survivors, ring).atVersionAbove(lineage));
        }

        @Override
        public void encode(Encoder out) {
            out.u8(17).varint(survivors.size());
            survivors.forEach((node, incarnation) -> {
                node.encode(out);
                out.fixed64(incarnation);
            });
            ring.encode(out.varint(lineage));
        }
    }

    record CreateType(Bytes name, PropOverrides overrides) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.catalog().create(name, overrides));
        }

        @Override
        public void encode(Encoder out) {
            overrides.encode(out.u8(8).bytes(name));
        }
    }

    record ActivateType(Bytes name) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.catalog().activate(name));
        }

        @Override
        public void encode(Encoder out) {
            out.u8(9).bytes(name);
        }
    }

    record UpdateType(Bytes name, PropOverrides change) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.catalog().update(name, change));
        }

        @Override
        public void encode(Encoder out) {
            change.encode(out.u8(10).bytes(name));
        }
    }

    record SetBucket(BucketId bucket, PropOverrides change) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.catalog().setBucket(bucket, change));
        }

        @Override
        public void encode(Encoder out) {
            bucket.encode(out.u8(11));
            change.encode(out);
        }
    }

    record ResetBucket(BucketId bucket) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.catalog().resetBucket(bucket));
        }

        @Override
        public void encode(Encoder out) {
            bucket.encode(out.u8(12));
        }
    }

    record SetEntry(String name, @Nullable Bytes value) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            return state.with(state.catalog().setEntry(name, value));
        }

        @Override
        public void encode(Encoder out) {
            out.u8(40).text(name).optionalBytes(value);
        }
    }

    record Declare(NodeId node, List<Map.Entry<Bytes, PropOverrides>> types) implements Change {
        @Override
        public ClusterState applyTo(ClusterState state) {
            Catalog catalog = state.catalog();
            for (Map.Entry<Bytes, PropOverrides> type : types) {
                catalog = catalog.declare(node, type.getKey(), type.getValue());
            }
            return state.with(catalog);
        }

        @Override
        public void encode(Encoder out) {
            node.encode(out.u8(13));
            out.list(types, (type, to) -> type.getValue().encode(to.bytes(type.getKey())));
        }
    }
}
