package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.paxos.Ballot;
import dev.rondel.ring.paxos.Register;
import dev.rondel.ring.paxos.Request;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.local.Site;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** This node's part of each transaction's Paxos register. Those still undecided are also kept in memory. */
final class Registers {
    /** Above every proposer's ballot: a value accepted at it is known to be chosen. */
    private static final Ballot FINAL = new Ballot(Long.MAX_VALUE, 0);

    private static final int MAX_CACHED = 10_000;

    private static final int SLOTS = 1 << 12;

    private final Site site;
    private final Map<TxnId, Register> undecided = new LinkedHashMap<>();

    /**
     * By the hash of an id, a time at or after that of every such id which has a row. Nearly every id that is asked for
     * is new, and this shows it without a look at the store. Null until it is first needed.
     */
    private long @Nullable [] newestMicros;

    Registers(Site site) {
        this.site = site;
    }

    static boolean isDecided(Register register) {
        return register.accepted().equals(FINAL);
    }

    static Bytes key(TxnId id, ClusterState state) {
        Encoder key = Group.ofRegister(id, state).prefix(new Encoder());
        id.encode(key);
        return key.toBytes();
    }

    static TxnId idOf(Bytes key) {
        return TxnId.decode(new Decoder(key.from(Group.PREFIX_BYTES)));
    }

    Register get(TxnId id) {
        Register register = undecided.get(id);
        if (register != null) return register;
        if (id.timeMicros() > newestMicros()[slot(id)]) return Register.EMPTY;
        Bytes stored =
                site.store().row(Table.REGISTERS.row(key(id, site.cluster().state())));
        return stored == null ? Register.EMPTY : Register.decode(new Decoder(stored));
    }

    /** Whether the transaction is known to have a verdict, and so to be waiting for no lock. */
    boolean hasVerdict(TxnId id) {
        return undecided.getOrDefault(id, Register.EMPTY).value() != null;
    }

    /** The register after the request. It may be told to nobody until the edit is durable. */
    Register vote(TxnId id, Register before, Request request, Edit edit) {
        Register after = before.after(request);
        if (!after.equals(before)) put(id, after, edit);
        return after;
    }

    void decide(TxnId id, Decision decision, Edit edit) {
        put(id, new Register(FINAL, FINAL, decision.toBytes()), edit);
    }

    /** Takes on another acceptor's promise and accepted value, where they are the later. */
    void merge(TxnId id, Register theirs, Edit edit) {
        Register ours = get(id);
        Register later = theirs.accepted().isAbove(ours.accepted()) ? theirs : ours;
        Ballot promised = theirs.promised().isAbove(ours.promised()) ? theirs.promised() : ours.promised();
        Register merged = new Register(promised, later.accepted(), later.value());
        if (!merged.equals(ours)) put(id, merged, edit);
    }

    void clearCache() {
        undecided.clear();
    }

    private long[] newestMicros() {
        if (newestMicros != null) return newestMicros;
        long newest = -1;
        for (Group group : Group.ofRegisters(site.cluster().state())) {
            Bytes prefix = Table.REGISTERS.row(group.prefix());
            try (Cursor rows = site.store().scan(prefix, prefix.prefixEnd(), true)) {
                if (rows.next())
                    newest = Math.max(newest, idOf(Table.keyOf(rows.key())).timeMicros());
            }
        }
        newestMicros = new long[SLOTS];
        Arrays.fill(newestMicros, newest);
        return newestMicros;
    }

    private static int slot(TxnId id) {
        return (int) id.low() & (SLOTS - 1);
    }

    private void put(TxnId id, Register register, Edit edit) {
        long[] newest = newestMicros();
        newest[slot(id)] = Math.max(newest[slot(id)], id.timeMicros());
        Encoder value = new Encoder();
        register.encode(value);
        edit.put(Table.REGISTERS, key(id, site.cluster().state()), value.toBytes());
        edit.then(() -> {
            // Decoded afresh, as the register's value may be a slice of a large message.
            if (isDecided(register)) undecided.remove(id);
            else undecided.put(id, Register.decode(new Decoder(value.toBytes())));
            if (undecided.size() > MAX_CACHED)
                undecided.remove(undecided.keySet().iterator().next());
        });
    }
}
