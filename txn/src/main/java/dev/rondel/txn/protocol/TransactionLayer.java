package dev.rondel.txn.protocol;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.txn.Dataset;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Reading;
import dev.rondel.txn.Receipt;
import dev.rondel.txn.Scan;
import dev.rondel.txn.ScanPage;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.Write;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.Site;
import java.util.List;
import java.util.function.Consumer;

/** One node's replica, coordinators and upkeep, behind {@link Transactions}. Used only on the loop. */
public final class TransactionLayer implements Transactions {
    private static final long TICK_MILLIS = 50;
    private static final long RESOLVE_TIMEOUT_MILLIS = 2_000;

    private final Parts parts;
    private final Clock clock;
    private final Turns turns;
    private final Datasets datasets;

    /** Subscribes to the cluster, so it must be made before that starts. */
    public TransactionLayer(Site site) {
        parts = new Parts(site);
        clock = new Clock(parts);
        turns = new Turns(site.loop());
        datasets = new Datasets(parts, clock);
        Upkeep upkeep = new Upkeep(parts);
        Collector collector = new Collector(parts, clock);
        site.cluster().subscribe(upkeep);
        // Its versions would appear in the other cluster's past, outside any transaction.
        site.cluster().objectToJoining(() -> parts.replica.holdsWrites() ? "it holds transactional data" : null);
        site.loop().every(TICK_MILLIS, () -> {
            upkeep.tick();
            parts.replica.locks().takeOverdue().forEach(this::resolve);
        });
        site.loop().every(Clock.POLL_MILLIS, () -> {
            if (!parts.retention().isInUse()) return;
            clock.poll();
            collector.tick();
        });
    }

    @Override
    public void read(Moment at, List<Key> keys, long timeoutMillis, Reply<Reading> reply) {
        long deadline = deadline(timeoutMillis);
        Checks.guarded(reply, () -> {
            List<Bytes> addresses = Checks.addresses(keys, parts.state());
            clock.whenSet(reply, () -> {
                if (at instanceof Moment.Now) Read.now(parts, clock, keys, addresses, deadline, reply);
                else
                    Read.at(
                            parts,
                            clock.timeOf(
                                    at,
                                    keys.stream().map(Key::bucket).distinct().toList()),
                            keys,
                            addresses,
                            deadline,
                            reply);
            });
        });
    }

    @Override
    public void write(Write write, long timeoutMillis, Reply<Receipt> reply) {
        Checks.guarded(reply, () -> {
            Writing writing = new Writing(parts, clock, write, deadline(timeoutMillis));
            Bytes key = writing.soleUnconditionalKey();
            if (key == null) writing.start(reply);
            else turns.take(key, writing::start, reply);
        });
    }

    @Override
    public void status(TxnId id, long timeoutMillis, Reply<Outcome> reply) {
        Consumer<Failure> unsettled = failure -> {
            if (failure.reason() == Failure.Reason.REFUSED) reply.ok(new Outcome.Expired());
            else reply.failed(failure);
        };
        Reply<Decision> settled = Reply.of(decision -> reply.ok(decision.outcome()), unsettled);
        long deadline = deadline(timeoutMillis);
        clock.whenSet(reply, () -> {
            // With no transactional type, registers are not handed over, so none may be decided.
            if (!parts.retention().isInUse()) throw Checks.refusal("no bucket type is transactional");
            if (clock.hasExpired(id)) reply.ok(new Outcome.Expired());
            else Decide.settle(parts, id, Decision.ABANDONED, deadline, settled);
        });
    }

    @Override
    public void scan(Scan scan, long timeoutMillis, Reply<ScanPage> reply) {
        Checks.guarded(reply, () -> new Scanning(parts, clock, scan, deadline(timeoutMillis), reply).start());
    }

    @Override
    public List<Dataset> datasets() {
        return List.copyOf(parts.retention().datasets().values());
    }

    @Override
    public void createDataset(String name, List<BucketId> buckets, Moment at, Reply<Dataset> reply) {
        Checks.guarded(reply, () -> datasets.create(name, buckets, at, reply));
    }

    @Override
    public void deleteDataset(String name, Reply<Done> reply) {
        datasets.delete(name, reply);
    }

    @Override
    public void seal(long timeoutMillis, Reply<Long> reply) {
        List<Bytes> prefixes =
                Group.all(parts.state()).stream().map(Group::prefix).toList();
        if (prefixes.isEmpty()) {
            reply.ok(0L);
            return;
        }
        long deadline = deadline(timeoutMillis);
        Reply<Long> chosen = Reply.of(time -> Settling.close(parts, time, prefixes, deadline, reply), reply::failed);
        clock.whenSet(reply, () -> Settling.latest(parts, clock, prefixes, deadline, chosen));
    }

    @Override
    public void beginRestore(long time, List<Dataset> restored, Reply<Done> reply) {
        datasets.restore(time, restored.iterator(), reply);
    }

    @Override
    public void restore(List<Bytes> records, long timeoutMillis, Reply<Done> reply) {
        Checks.guarded(reply, () -> Archive.restore(parts, records, deadline(timeoutMillis), reply));
    }

    /** Ends a transaction whose writer has not: proposes to abort it, and obeys the register. */
    private void resolve(TxnId id) {
        Replica replica = parts.replica;
        Reply<Done> ended = Reply.of(done -> {}, failure -> replica.locks().stillUndecided(id, failure));
        Consumer<Decision> obey = decision -> replica.finish(List.of(new Ask.Ending(id, decision, List.of())), ended);
        Decide.settle(parts, id, Decision.ABANDONED, deadline(RESOLVE_TIMEOUT_MILLIS), Reply.of(obey, failure -> {
            if (failure.reason() == Failure.Reason.REFUSED) replica.discardLocks(id, ended);
            else ended.failed(failure);
        }));
    }

    private long deadline(long timeoutMillis) {
        return parts.nowMillis() + timeoutMillis;
    }
}
