package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.paxos.Register;
import dev.rondel.storage.DamagedException;
import dev.rondel.storage.Store;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.protocol.FailedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** This node as a replica of keys and an acceptor of registers. docs/transactions.md gives the rules that it keeps. */
final class Replica {
    /**
     * A prepare that has waited longer must be sent again, as its coordinator may have died meanwhile. Otherwise a dead
     * node's prepares would hold a key one after another, each until its deadline.
     */
    private static final long MAX_WAIT_MILLIS = 400;

    private final Site site;
    private final Store store;
    private final Standing standing;
    private final Floor floor;
    private final Versions versions;
    private final Registers registers;
    private final Locks locks;

    private Replica(Site site) {
        this.site = site;
        store = site.store();
        floor = new Floor(store);
        versions = new Versions(store);
        registers = new Registers(site);
        locks = new Locks(site.loop(), store, registers::hasVerdict);
        standing = new Standing(site, () -> {
            // Rows may be gone, and memory must not make it seem that they need no copying back.
            versions.clearCache();
            registers.clearCache();
            floor.renew();
            locks.renew(store);
        });
    }

    /** A store that finds its rows damaged sets them aside, so a second try finds none, and the node recovers. */
    static Replica open(Site site) {
        try {
            return new Replica(site);
        } catch (DamagedException damage) {
            return new Replica(site);
        }
    }

    Standing standing() {
        return standing;
    }

    Locks locks() {
        return locks;
    }

    /** See {@link Versions#knownTime}. */
    long knownTime(Bytes address) {
        return versions.knownTime(address);
    }

    long floor() {
        return floor.time();
    }

    /** Whether it holds a version, or a lock that may become one. */
    boolean holdsWrites() {
        try (Cursor rows = Table.VERSIONS.scanFrom(store, Bytes.EMPTY)) {
            return rows.next() || !locks.holders().isEmpty();
        }
    }

    long wallMicros() {
        return site.loop().wallMicros();
    }

    void read(Ask.Read read, Reply<List<Ask.Found>> reply) {
        whenSettled(read.epoch(), read.at(), locks.writersOf(read.addresses()), reply, () -> {
            List<Ask.Found> found = new ArrayList<>(read.addresses().size());
            long bytes = 0;
            for (Bytes address : read.addresses()) {
                Version version = versions.at(address, read.at());
                found.add(new Ask.Found(versions.newest(address).time(), version));
                bytes += version.value().length();
                Checks.readSize(bytes);
            }
            return found;
        });
    }

    void settle(Ask.Settle settle, Reply<Long> reply) {
        Set<TxnId> writers =
                locks.writersWhere(address -> settle.prefixes().stream().anyMatch(address::startsWith));
        whenSettled(settle.epoch(), settle.at(), writers, reply, floor::time);
    }

    void scan(Ask.ScanRange scan, Reply<Stretch> reply) {
        Set<TxnId> writers = locks.writersWhere(address -> scan.prefixes().stream()
                .anyMatch(prefix -> address.startsWith(prefix) && scan.range().touches(address.from(prefix.length()))));
        whenSettled(
                scan.epoch(),
                scan.range().until(),
                writers,
                reply,
                () -> Stretch.of(store, scan.prefixes(), scan.range()));
    }

    /** Writers that come later see the raised floor, so only those already here can commit at or below it. */
    private <R> void whenSettled(long epoch, long at, Set<TxnId> writers, Reply<R> reply, Supplier<R> read) {
        Supplier<R> admitted = () -> {
            // Again, as a later epoch may have let versions be collected or moved meanwhile.
            admit(epoch);
            return read.get();
        };
        Supplier<Done> raise = () -> {
            admit(epoch);
            floor.raise(at);
            return Done.DONE;
        };
        // The floor is waited for first, as the values would take memory meanwhile that nothing counts.
        Reply<Done> serve = Reply.of(_ -> attempt(admitted, reply), reply::failed);
        Reply<Done> released =
                Reply.of(done -> (floor.isDurableAt(at) ? serve : durably(serve)).ok(done), reply::failed);
        attempt(raise, Reply.of(done -> locks.whenReleased(writers.iterator(), released), reply::failed));
    }

    void prepare(Ask.Prepare prepare, Reply<Vote> reply) {
        prepare(prepare, site.loop().nowMillis() + MAX_WAIT_MILLIS, reply);
    }

    private void prepare(Ask.Prepare prepare, long lapsesAtMillis, Reply<Vote> reply) {
        Reply<Optional<Vote>> unlessWaiting = Reply.of(vote -> vote.ifPresent(durably(reply)::ok), reply::failed);
        attempt(() -> vote(prepare, lapsesAtMillis, reply), unlessWaiting);
    }

    /** Empty if the prepare must wait, and will be tried again. */
    private Optional<Vote> vote(Ask.Prepare prepare, long lapsesAtMillis, Reply<Vote> reply) {
        admit(prepare.epoch());
        if (site.isDiskLagging()) throw new FailedException(Failure.of(Failure.Reason.OVERLOAD));
        Claimant claimant = prepare.claimant();
        Register register = prepare.promise() == null ? Register.EMPTY : registers.get(claimant.id());
        boolean isFutile = Registers.isDecided(register);
        List<Vote.Head> heads = new ArrayList<>(prepare.steps().size());
        for (Step step : prepare.steps()) {
            Version newest = versions.newest(step.address());
            heads.add(new Vote.Head(newest.time(), newest.isLive()));
            isFutile |= newest.time() > step.since();
        }
        Locks.Obstacle obstacle = isFutile ? new Locks.Obstacle.Refuse() : locks.obstacleTo(claimant, prepare.steps());
        if (obstacle instanceof Locks.Obstacle.WaitFor wait) {
            Consumer<Done> wake = done -> {
                if (site.loop().nowMillis() <= lapsesAtMillis) prepare(prepare, lapsesAtMillis, reply);
                else reply.failed(Failure.of(Failure.Reason.TIMEOUT));
            };
            locks.enqueue(claimant, prepare.steps(), wait.holder(), Reply.of(wake, reply::failed));
            return Optional.empty();
        }
        boolean isGranted = obstacle instanceof Locks.Obstacle.None;
        Edit edit = new Edit();
        if (isGranted) prepare.steps().forEach(step -> locks.add(new Lock(claimant, step), edit));
        if (prepare.promise() != null) register = registers.vote(claimant.id(), register, prepare.promise(), edit);
        apply(edit);
        return Optional.of(new Vote(isGranted, floor.time(), heads, register));
    }

    void propose(Ask.Propose propose, Reply<Register> reply) {
        Supplier<Register> vote = () -> {
            admit(propose.epoch());
            Edit edit = new Edit();
            Register after = registers.vote(propose.id(), registers.get(propose.id()), propose.request(), edit);
            apply(edit);
            return after;
        };
        attempt(vote, durably(reply));
    }

    /** Needs no fsync: a crash brings the locks back, and the registers then tell the same again. */
    void finish(List<Ask.Ending> endings, Reply<Done> reply) {
        edit(edit -> endings.forEach(ending -> end(ending, edit)), reply);
    }

    private void end(Ask.Ending ending, Edit edit) {
        Decision decision = ending.decision();
        // This is what keeps later writers of a held key above the commit.
        floor.raise(decision.commitTime());
        List<Step> steps = new ArrayList<>(ending.missed());
        for (Lock lock : locks.heldBy(ending.id())) {
            if (decision.commits(lock.claimant().effects())) steps.add(lock.step());
        }
        Set<Bytes> written = new HashSet<>();
        for (Step step : steps) {
            if (step.writes() && written.add(step.address()))
                versions.add(step.address(), new Version(decision.commitTime(), step.value()), edit);
        }
        ClusterState state = site.cluster().state();
        if (Group.ofRegister(ending.id(), state).isKeptBy(site.self(), state))
            registers.decide(ending.id(), decision, edit);
        locks.release(ending.id(), edit);
    }

    /** For a lock that has outlived its decision, and so is a stale copy of one that was applied. */
    void discardLocks(TxnId id, Reply<Done> reply) {
        edit(edit -> locks.release(id, edit), reply);
    }

    void survey(Ask.Survey survey, Reply<Excerpt> reply) {
        attempt(() -> Excerpt.of(store, survey, floor.time()), reply);
    }

    void merge(long theirFloor, List<Entry> entries, Reply<Done> reply) {
        edit(edit -> take(theirFloor, entries, edit), durably(reply));
    }

    void restore(Ask.Restore restore, Reply<Done> reply) {
        Consumer<Edit> changes = edit -> {
            admit(restore.epoch());
            take(restore.floor(), restore.entries(), edit);
        };
        edit(changes, durably(reply));
    }

    private void take(long theirFloor, List<Entry> entries, Edit edit) {
        floor.raise(theirFloor);
        for (Entry entry : entries) {
            Bytes key = entry.key();
            switch (entry.table()) {
                case LOCKS -> locks.add(Lock.of(entry.value()), edit);
                case REGISTERS ->
                    registers.merge(Registers.idOf(key), Register.decode(new Decoder(entry.value())), edit);
                case VERSIONS ->
                    versions.add(Version.prefixOf(key), new Version(Version.timeOf(key), entry.value()), edit);
            }
        }
    }

    /** Deletes the versions and registers of a group that others now keep. Its locks end as any others do. */
    void drop(Group group, Reply<Done> reply) {
        Consumer<Edit> changes = edit -> {
            edit.deleteRange(Table.VERSIONS, group.prefix(), group.prefix().prefixEnd());
            edit.deleteRange(Table.REGISTERS, group.prefix(), group.prefix().prefixEnd());
            edit.then(versions::clearCache);
        };
        edit(changes, reply);
    }

    void oldestLock(long epoch, Reply<Long> reply) {
        Supplier<Long> oldest = () -> {
            admit(epoch);
            return locks.holders().stream().mapToLong(TxnId::timeMicros).min().orElse(Long.MAX_VALUE);
        };
        attempt(oldest, durably(reply));
    }

    /** Makes changes to the rows, all or none. */
    void edit(Consumer<Edit> changes, Reply<Done> reply) {
        Supplier<Done> work = () -> {
            Edit edit = new Edit();
            changes.accept(edit);
            apply(edit);
            return Done.DONE;
        };
        attempt(work, reply);
    }

    /** Counting the write also shows peers that the store has moved on, so that they can tell an old copy of it. */
    private void apply(Edit edit) {
        if (!edit.isEmpty()) site.counts().add(Counts.Event.VNODE_PUTS);
        edit.applyTo(store);
    }

    private void admit(long epoch) {
        if (epoch != site.cluster().state().epoch())
            throw FailedException.unavailable("the cluster's metadata has changed");
        if (!site.cluster().isReady()) throw FailedException.unavailable(site.self() + " is starting");
        if (!standing.isWhole())
            throw FailedException.unavailable(site.self() + " is copying its transactional data back from the others");
    }

    private <R> Reply<R> durably(Reply<R> reply) {
        return Reply.of(
                answer -> store.whenSynced(durable -> {
                    if (durable) reply.ok(answer);
                    else reply.failed(unavailable("the disk failed to sync"));
                }),
                reply::failed);
    }

    private <R> void attempt(Supplier<R> work, Reply<R> reply) {
        R result;
        try {
            result = work.get();
        } catch (FailedException failed) {
            reply.failed(failed.failure());
            return;
        } catch (DamagedException | WriteRefusedException problem) {
            reply.failed(unavailable(String.valueOf(problem.getMessage())));
            return;
        }
        reply.ok(result);
    }

    private Failure unavailable(String problem) {
        return Failure.of(Failure.Reason.UNAVAILABLE, site.self() + ": " + problem);
    }
}
