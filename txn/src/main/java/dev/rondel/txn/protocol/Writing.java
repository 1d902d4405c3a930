package dev.rondel.txn.protocol;

import dev.rondel.config.BucketProps;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.txn.EmbeddedValue;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Reading;
import dev.rondel.txn.Receipt;
import dev.rondel.txn.Row;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.Write;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.protocol.FailedException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client's write: checks it, works out its values, and commits it, under further ids if the server may pick them. */
final class Writing {
    /** Retries beyond these wait a tick, as the lock in the way may be one that only its deadline will free. */
    private static final int PROMPT_RETRIES = 3;

    private static final long RIVAL_PATIENCE_MILLIS = 50;

    private final Parts parts;
    private final Clock clock;
    private final Write write;
    private final long deadline;
    private final long condition;
    private final List<Bytes> addresses;
    /** One for each op. That of a data type's operation lacks its value. */
    private final List<Step> steps = new ArrayList<>();

    private final long request;
    private long firstTried;
    private int retries;

    /** Throws a refusal if the write is wrong in itself. */
    Writing(Parts parts, Clock clock, Write write, long deadline) {
        this.parts = parts;
        this.clock = clock;
        this.write = write;
        this.deadline = deadline;
        addresses = Checks.addresses(write.ops().stream().map(Op::key).toList(), parts.state());
        condition = Objects.requireNonNullElse(write.condition(), Write.UNCONDITIONAL);
        Encoder digested = new Encoder().fixed64(condition);
        long bytes = 0;
        for (Op op : write.ops()) {
            Checks.shape(op, propsOf(op));
            boolean creates = op.action() == Op.Action.CREATE;
            if (!creates && write.condition() == null)
                throw Checks.refusal("the condition is missing; only a write whose ops all create may omit it");
            Bytes value = op.value() == null ? Bytes.EMPTY : Version.valueOf(op.value());
            Step step = new Step(
                    addresses.get(steps.size()), op.action(), creates ? Write.UNCONDITIONAL : condition, value);
            steps.add(step);
            bytes += (long) op.key().name().length() + value.length();
            Checks.writeSize(bytes);
            digested.bytes(step.address())
                    .text(op.action().name())
                    .fixed64(value.hash64())
                    .optionalBytes(op.context());
            if (op.operation() != null) op.operation().encode(digested);
        }
        request = digested.toBytes().hash64() | 1;
    }

    /** The key of a plain put, which can as well wait its turn on this node as fight for the lock. */
    @Nullable
    Bytes soleUnconditionalKey() {
        return write.id() == null && condition == Write.UNCONDITIONAL && addresses.size() == 1
                ? addresses.get(0)
                : null;
    }

    void start(Reply<Receipt> reply) {
        clock.whenSet(reply, () -> {
            if (condition != Write.UNCONDITIONAL) clock.check("the condition", condition);
            if (write.id() != null && clock.hasExpired(write.id())) throw Checks.expired(write.id());
            firstTried = clock.now();
            attempt(reply);
        });
    }

    private void attempt(Reply<Receipt> reply) {
        TxnId id = write.id() != null ? write.id() : TxnId.random(clock.now(), parts.random());
        List<Key> operands = write.ops().stream()
                .filter(op -> op.operation() != null)
                .map(Op::key)
                .toList();
        if (operands.isEmpty()) {
            afterRivals(id, () -> commit(id, request, steps, reply));
            return;
        }
        Consumer<Failure> refuse = failure -> refuse(id, failure, reply);
        Reply<Reading> read = Reply.of(
                reading -> {
                    List<Step> worked;
                    try {
                        worked = withValues(id, reading.rows().iterator());
                    } catch (FailedException refusal) {
                        refuse.accept(refusal.failure());
                        return;
                    }
                    Encoder effects = new Encoder().fixed64(request);
                    worked.forEach(step ->
                            effects.varint(step.since()).fixed64(step.value().hash64()));
                    commit(id, effects.toBytes().hash64(), worked, reply);
                },
                refuse);
        Read.now(parts, clock, operands, Checks.addresses(operands, parts.state()), deadline, read);
    }

    /** Applies each operation to the version just read, and makes its step depend on that version. */
    private List<Step> withValues(TxnId id, Iterator<Row> operands) {
        List<Step> worked = new ArrayList<>(steps);
        long bytes = 0;
        for (int i = 0; i < worked.size(); i++) {
            Op op = write.ops().get(i);
            Step step = worked.get(i);
            Row base = op.operation() == null ? null : operands.next();
            // A stale step is left without a value, as no quorum will grant it.
            if (base != null && base.time() <= step.since()) {
                boolean creates = op.action() == Op.Action.CREATE;
                Content value = EmbeddedValue.after(creates ? null : base.value(), op, propsOf(op), id);
                worked.set(
                        i,
                        new Step(
                                step.address(),
                                op.action(),
                                creates ? step.since() : base.time(),
                                Version.valueOf(value)));
            }
            bytes += (long) op.key().name().length() + worked.get(i).value().length();
            Checks.writeSize(bytes);
        }
        return worked;
    }

    /**
     * Lets the writers that hold these keys here finish first. They will most likely make this write stale, and until then
     * its locks on its other keys would only hold up others.
     */
    private void afterRivals(TxnId id, Runnable commit) {
        Locks locks = parts.replica.locks();
        Set<TxnId> rivals = locks.writersOf(condition == Write.UNCONDITIONAL ? List.of() : addresses);
        rivals.remove(id);
        if (rivals.isEmpty()) {
            commit.run();
            return;
        }
        AtomicBoolean isWaiting = new AtomicBoolean(true);
        Runnable goOn = () -> {
            if (isWaiting.getAndSet(false)) parts.site.loop().execute(commit);
        };
        locks.whenReleased(rivals.iterator(), Reply.of(_ -> goOn.run(), _ -> goOn.run()));
        parts.timers.after(Math.min(RIVAL_PATIENCE_MILLIS, (deadline - parts.nowMillis()) / 2), goOn);
    }

    private void commit(TxnId id, long effects, List<Step> worked, Reply<Receipt> reply) {
        // An id that was picked here and never sent cannot commit, so its refusal needs no register.
        for (int op = 0; write.id() == null && op < worked.size(); op++) {
            long known = parts.replica.knownTime(worked.get(op).address());
            if (known <= worked.get(op).since()) continue;
            decided(id, new Decision(new Outcome.Aborted(Outcome.Cause.STALE, op, known), request, 0), reply);
            return;
        }
        long after = Math.max(clock.now(), condition == Write.UNCONDITIONAL ? 0 : condition);
        Commit.Plan plan =
                new Commit.Plan(new Claimant(id, effects, firstTried), request, worked, Group.ofAll(addresses), after);
        Failure hopeless = Round.unreachable(parts, Commit.groupsOf(plan, parts.state()));
        if (hopeless == null && parts.nowMillis() >= deadline) hopeless = Failure.of(Failure.Reason.TIMEOUT);
        if (hopeless != null && write.id() == null) reply.failed(hopeless);
        else
            Commit.run(
                    parts,
                    plan,
                    deadline,
                    Reply.of(decision -> decided(id, decision, reply), failure -> unknown(id, reply)));
    }

    /** Another send of a client's id may have committed, or be about to, so only the register can say that none will. */
    private void refuse(TxnId id, Failure failure, Reply<Receipt> reply) {
        if (write.id() == null) {
            reply.failed(failure);
            return;
        }
        Consumer<Decision> settled = decision -> {
            if (decision.outcome() instanceof Outcome.Committed) decided(id, decision, reply);
            else reply.failed(failure);
        };
        Decide.settle(
                parts,
                id,
                Decision.abort(Outcome.Cause.ABANDONED, request),
                deadline,
                Reply.of(settled, unsettled -> unknown(id, reply)));
    }

    private void decided(TxnId id, Decision decision, Reply<Receipt> reply) {
        if (decision.request() != request && decision.request() != 0) {
            reply.failed(Checks.refusal("the id %s has been used for a different request; take a new one".formatted(id))
                    .failure());
            return;
        }
        Outcome outcome = decision.outcome();
        if (outcome instanceof Outcome.Aborted aborted) {
            // The version that an operation was applied to has been replaced, but the client's condition still holds.
            boolean lostRace = aborted.cause() == Outcome.Cause.STALE && aborted.time() <= condition;
            if (lostRace) outcome = new Outcome.Aborted(Outcome.Cause.CONFLICT, 0, 0);
            boolean mayPassLater =
                    lostRace || aborted.cause() == Outcome.Cause.CONFLICT || aborted.cause() == Outcome.Cause.ABANDONED;
            if (mayPassLater && write.id() == null) {
                if (retries++ < PROMPT_RETRIES) parts.site.loop().execute(() -> attempt(reply));
                else parts.timers.after(0, () -> attempt(reply));
                return;
            }
        }
        reply.ok(new Receipt(id, outcome));
    }

    private static void unknown(TxnId id, Reply<Receipt> reply) {
        reply.ok(new Receipt(id, new Outcome.Unknown()));
    }

    private BucketProps propsOf(Op op) {
        return Checks.transactional(op.key().bucket(), parts.state());
    }
}
