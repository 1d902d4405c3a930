package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.paxos.Register;
import dev.rondel.ring.paxos.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * This node's copy of the log, and its vote on the next entry.
 *
 * <p>The voters of one state decide the entry that follows it, and a node votes on no other entry. So each entry has
 * one known set of voters, and an entry may change that set in any way. An entry takes effect once it is durable,
 * so the node never goes back on an epoch it has acted on.
 */
final class AgreedLog {
    private static final int FORMAT = 1;

    /** The journal's events. Their order is part of the format. */
    private enum Event {
        FOUNDED,
        CHOSEN,
        VOTED,
        REPLACED,
        RENEWED
    }

    private final NodeId self;
    private final Journal journal;
    private final Runnable onChange;
    private long incarnation;
    // Entries past the state's epoch are on their way to the disk.
    private List<Bytes> entries = new ArrayList<>();
    private List<Bytes> former = List.of();
    private ClusterState state;
    private Register register = Register.EMPTY;
    private int unsyncedVotes;
    private long durableEvents;
    // Nothing is learned or voted on while the disk has yet to say which log this node keeps.
    private boolean isSwitching;

    AgreedLog(NodeId self, int ringSize, RandomGenerator random, Journal journal, Runnable onChange) {
        this.self = self;
        this.journal = journal;
        this.onChange = onChange;
        journal.recovered().forEach(this::replay);
        durableEvents = journal.recovered().size();
        if (entries.isEmpty()) {
            incarnation = random.nextLong();
            entries.add(Entries.founding(random.nextLong(), self, incarnation, ringSize));
            switchBy(event(Event.FOUNDED).fixed64(incarnation).bytes(entries.getFirst()), () -> {});
        }
        state = Entries.fold(entries);
        if (state.ring().size() != ringSize) {
            throw new IllegalStateException("ring_size is %d, but this node's data was written with %d; set it back"
                    .formatted(ringSize, state.ring().size()));
        }
        takeOwnName();
    }

    long incarnation() {
        return incarnation;
    }

    long durableEvents() {
        return durableEvents;
    }

    boolean sharesFoundingWith(List<Bytes> others) {
        return entries.getFirst().equals(others.getFirst());
    }

    ClusterState state() {
        return state;
    }

    boolean isSwitching() {
        return isSwitching;
    }

    /** How many entries are known, durable or not. */
    int length() {
        return entries.size();
    }

    /** The entries that follow an epoch. */
    List<Bytes> since(long epoch) {
        return entries.subList((int) Math.min(epoch, entries.size()), entries.size());
    }

    Register register() {
        return register;
    }

    /** Takes the chosen entries that follow an epoch, unless that would leave a gap. */
    void learn(long epoch, List<Bytes> chosen) {
        if (isSwitching || epoch > entries.size() || epoch + chosen.size() <= entries.size()) return;
        List<Bytes> fresh = List.copyOf(chosen.subList(entries.size() - (int) epoch, chosen.size()));
        // An entry that cannot be read must not reach the journal, where it would stop every later start.
        fresh.forEach(Entries::changeIn);
        append(record(fresh), () -> {
            for (Bytes entry : fresh) state = Entries.apply(state, entry);
            register = Register.EMPTY;
            onChange.run();
        });
    }

    /** Votes on the entry that follows the epoch, if this node may, and answers once the vote is durable. */
    void vote(long epoch, Request request, Consumer<Register> answer) {
        if (isSwitching || epoch != state.epoch() || epoch != entries.size()) return;
        if (!state.isVoter(self, incarnation)) return;
        Register vote = register.after(request);
        if (vote.equals(register)) {
            // A proposer asks again, so repeats need not pile up behind a slow disk.
            if (unsyncedVotes == 0) answer.accept(vote);
            return;
        }
        register = vote;
        unsyncedVotes++;
        Encoder event = event(Event.VOTED);
        vote.encode(event);
        append(event, () -> {
            unsyncedVotes--;
            answer.accept(vote);
        });
    }

    /** Gives up this log for that of another cluster, or of a later generation. */
    void replaceWith(List<Bytes> others) {
        Encoder event = event(Event.REPLACED);
        Entries.encode(others, event);
        switchBy(event, () -> {
            install(others);
            state = Entries.fold(entries);
        });
    }

    /** Returns to the cluster that this node was last in, and says whether there was one. */
    boolean revert() {
        if (!former.isEmpty()) replaceWith(former);
        return !former.isEmpty();
    }

    /** Takes a new incarnation, as the journal may lack promises that the present one made. */
    void renew(long fresh) {
        switchBy(event(Event.RENEWED).fixed64(fresh), () -> incarnation = fresh);
    }

    private void append(Encoder event, Runnable whenDurable) {
        journal.append(event.toBytes(), () -> {
            durableEvents++;
            whenDurable.run();
        });
    }

    private void takeOwnName() {
        for (Member member : state.members()) {
            if (member.incarnation() != incarnation || member.node().equals(self)) continue;
            if (state.members().size() > 1) {
                throw new IllegalStateException("nodename is %s, but this data belongs to the member %s; set it back"
                        .formatted(self, member.node()));
            }
            // A sole voter needs nobody's consent.
            Bytes entry = Entries.of(0, new Change.Rename(self));
            state = Entries.apply(state, entry);
            register = Register.EMPTY;
            switchBy(record(List.of(entry)), () -> {});
        }
    }

    /** Adds the entries to the log, and gives the event that the journal must now get. */
    private Encoder record(List<Bytes> chosen) {
        entries.addAll(chosen);
        Encoder event = event(Event.CHOSEN);
        Entries.encode(chosen, event);
        return event;
    }

    private void switchBy(Encoder event, Runnable whenDurable) {
        isSwitching = true;
        append(event, () -> {
            whenDurable.run();
            isSwitching = false;
            onChange.run();
        });
    }

    private void install(List<Bytes> others) {
        if (!sharesFoundingWith(others)) former = entries;
        entries = new ArrayList<>(others);
        register = Register.EMPTY;
    }

    private void replay(Bytes event) {
        Decoder in = new Decoder(event);
        in.format("the metadata journal", FORMAT);
        switch (in.oneOf(List.of(Event.values()))) {
            case FOUNDED -> {
                incarnation = in.fixed64();
                entries.add(in.bytes());
            }
            case CHOSEN -> {
                entries.addAll(Entries.decode(in));
                register = Register.EMPTY;
            }
            case VOTED -> register = Register.decode(in);
            case RENEWED -> incarnation = in.fixed64();
            case REPLACED -> {
                List<Bytes> others = Entries.decode(in);
                if (entries.isEmpty() || others.isEmpty()) throw new MalformedException("a log has no entries");
                install(others);
            }
        }
    }

    private static Encoder event(Event kind) {
        return new Encoder().u8(FORMAT).u8(List.of(Event.values()).indexOf(kind));
    }
}
