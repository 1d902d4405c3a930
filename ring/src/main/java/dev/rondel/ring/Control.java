package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.paxos.Register;
import dev.rondel.ring.paxos.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages by which nodes agree on metadata. Each travels under a header with its sender's cluster and epoch. */
sealed interface Control {
    /** Writes a tag, which is part of the format, and then the fields. */
    void encode(Encoder out);

    static Control decode(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case 0 ->
                new Hello(
                        in.varint(),
                        in.bool(),
                        Backlog.decode(in),
                        Trail.Pair.decode(in),
                        in.bool() ? Trail.Pair.decode(in) : null);
            case 1 -> new Chosen(in.smallVarint(), Entries.decode(in));
            case 2 -> new Ask(Request.decode(in));
            case 3 -> new Vote(in.varint(), Register.decode(in));
            case 4 -> new Inquire();
            case 5 -> new History(Entries.decode(in));
            case 6 -> new Apply(Change.decode(in));
            case 7 -> new Decline(in.text());
            default -> throw new MalformedException("unknown kind of metadata message " + tag);
        };
    }

    /**
     * Shows where the sender stands.
     *
     * @param serial rises with each greeting of one process
     * @param claimsYou whether the sender is a voter whose log lists the receiver
     * @param yours what the sender last saw of the receiver
     */
    record Hello(long serial, boolean claimsYou, Backlog backlog, Trail.Pair mine, Trail.@Nullable Pair yours)
            implements Control {
        @Override
        public void encode(Encoder out) {
            backlog.encode(out.u8(0).varint(serial).bool(claimsYou));
            mine.encode(out);
            out.bool(yours != null);
            if (yours != null) yours.encode(out);
        }
    }

    record Chosen(long afterEpoch, List<Bytes> entries) implements Control {
        @Override
        public void encode(Encoder out) {
            Entries.encode(entries, out.u8(1).varint(afterEpoch));
        }
    }

    /** Concerns the entry that follows the sender's epoch. */
    record Ask(Request request) implements Control {
        @Override
        public void encode(Encoder out) {
            request.encode(out.u8(2));
        }
    }

    record Vote(long afterEpoch, Register register) implements Control {
        @Override
        public void encode(Encoder out) {
            register.encode(out.u8(3).varint(afterEpoch));
        }
    }

    /** Asks a node of any cluster for its {@link History}. */
    record Inquire() implements Control {
        @Override
        public void encode(Encoder out) {
            out.u8(4);
        }
    }

    record History(List<Bytes> entries) implements Control {
        @Override
        public void encode(Encoder out) {
            Entries.encode(entries, out.u8(5));
        }
    }

    /** Asks a member to propose the sender's joining or readmission. */
    record Apply(Change change) implements Control {
        @Override
        public void encode(Encoder out) {
            change.encode(out.u8(6));
        }
    }

    record Decline(String reason) implements Control {
        @Override
        public void encode(Encoder out) {
            out.u8(7).text(reason);
        }
    }
}
