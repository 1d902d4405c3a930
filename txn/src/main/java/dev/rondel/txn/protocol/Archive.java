package dev.rondel.txn.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.paxos.Register;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import java.util.List;
import java.util.function.Consumer;

/** Transactional data in a form that any cluster can take, whatever its ring. */
public final class Archive {
    private static final int VERSION = 1;
    private static final int DECISION = 2;

    private Archive() {}

    /**
     * Gives the records in one node's checkpoint, as of a time from {@link Transactions#seal}. Those of all the nodes
     * together hold each commit up to that time whole, and nothing of any other.
     */
    public static void export(RowSource checkpoint, long time, Consumer<Bytes> records) {
        try (Cursor rows = Table.VERSIONS.scanFrom(checkpoint, Bytes.EMPTY)) {
            while (rows.next()) {
                Bytes position = Table.keyOf(rows.key());
                if (Version.timeOf(position) > time) continue;
                Key key = Address.keyOf(Version.prefixOf(position));
                Encoder record = new Encoder().u8(VERSION);
                key.bucket().encode(record);
                records.accept(record.bytes(key.name())
                        .varint(Version.timeOf(position))
                        .raw(rows.value())
                        .toBytes());
            }
        }
        // A restore expires older ids. These came from clocks that were ahead, and must not be committed twice.
        try (Cursor rows = Table.REGISTERS.scanFrom(checkpoint, Bytes.EMPTY)) {
            while (rows.next()) {
                TxnId id = Registers.idOf(Table.keyOf(rows.key()));
                if (id.timeMicros() < time) continue;
                Register register = Register.decode(new Decoder(rows.value()));
                if (!Registers.isDecided(register)
                        || Decision.of(requireNonNull(register.value())).commitTime() > time) continue;
                records.accept(new Encoder()
                        .u8(DECISION)
                        .raw(id.toBytes())
                        .raw(rows.value())
                        .toBytes());
            }
        }
    }

    static void restore(Parts parts, List<Bytes> records, long deadline, Reply<Done> reply) {
        List<Entry> entries =
                records.stream().map(record -> entryOf(record, parts.state())).toList();
        if (entries.isEmpty()) {
            reply.ok(Done.DONE);
            return;
        }
        long newest = entries.stream()
                .filter(entry -> entry.table() == Table.VERSIONS)
                .mapToLong(entry -> Version.timeOf(entry.key()))
                .reduce(0, Math::max);
        new Round<Done>(
                parts,
                Group.ofAll(entries.stream().map(Entry::key).toList()),
                Round.Reach.ALL,
                deadline,
                reply::failed) {
            @Override
            Ask<Done> askOf(NodeId node) {
                return new Ask.Restore(state.epoch(), newest, keptBy(node, entries, Entry::key));
            }

            @Override
            boolean isDecisive() {
                return false;
            }

            @Override
            void done() {
                reply.ok(Done.DONE);
            }
        }.start();
    }

    private static Entry entryOf(Bytes record, ClusterState state) {
        try {
            Decoder in = new Decoder(record);
            int kind = in.u8();
            if (kind == DECISION) return new Entry(Table.REGISTERS, Registers.key(TxnId.decode(in), state), in.rest());
            if (kind != VERSION) throw new MalformedException("its format is unknown");
            Bytes address = Address.of(new Key(BucketId.decode(in), in.bytes()), state);
            return new Entry(Table.VERSIONS, Version.position(address, in.varint()), in.rest());
        } catch (MalformedException garbled) {
            throw Checks.refusal(
                    "a transactional record of the backup cannot be read: %s".formatted(garbled.getMessage()));
        }
    }
}
