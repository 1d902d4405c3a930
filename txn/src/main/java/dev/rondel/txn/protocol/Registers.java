package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.paxos.Ballot;
import dev.rondel.ring.paxos.Register;
import dev.rondel.ring.paxos.Request;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.local.Site;
import java.util.LinkedHashMap;
import java.util.Map;

/** This node's part of each transaction's Paxos register. Those still undecided are also kept in memory. */
final class Registers {
    /** Above every proposer's ballot: a value accepted at it is known to be chosen. */
    private static final Ballot FINAL = new Ballot(Long.MAX_VALUE, 0);

    private static final int MAX_CACHED = 10_000;

    private final Site site;
    private final Map<TxnId, Register> undecided = new LinkedHashMap<>();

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

    private void put(TxnId id, Register register, Edit edit) {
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
