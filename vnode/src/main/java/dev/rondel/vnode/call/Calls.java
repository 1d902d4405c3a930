package dev.rondel.vnode.call;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.local.Site;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One protocol's requests to vnodes, here and on other nodes, each answered exactly once and never within the call. One shared tick
 * keeps all their deadlines.
 *
 * <p>A call that certainly never arrived fails as {@code UNAVAILABLE}, or {@code OVERLOAD} if the link was full. One
 * that may have arrived, but will not be answered, fails as {@code TIMEOUT}.
 */
public final class Calls<S> implements Cluster.Listener, Cluster.Inbox {
    private static final long TICK_MILLIS = 20;

    /** For the steps of repair, which no client is waiting for. */
    private static final long BACKGROUND_TIMEOUT_MILLIS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(Calls.class);

    private static final int REQUEST = 0;
    private static final int ANSWER = 1;
    private static final int FAILURE = 2;
    private static final int REMEMBERED_REQUESTS = 4096;
    private static final int USUAL_REQUEST_BYTES = 192;
    private static final int USUAL_ANSWER_BYTES = 32;

    /** A reply that also wants to know when its answer is overdue, though it may still come. */
    public interface Impatient<R> extends Reply<R> {
        long patienceMillis();

        void late();
    }

    private static final class Call<R> {
        final NodeId to;
        final Codec<R> answer;
        final Reply<R> reply;
        final long deadline;
        long lateAt = Long.MAX_VALUE;

        Call(NodeId to, Codec<R> answer, Reply<R> reply, long deadline) {
            this.to = to;
            this.answer = answer;
            this.reply = reply;
            this.deadline = deadline;
        }
    }

    private final Site site;
    private final int channel;
    private final Function<Decoder, Question<S, ?>> decoder;
    private final IntFunction<S> servers;
    private final Map<Long, Call<?>> open = new LinkedHashMap<>();

    /** The ids of recent requests, so that one which the network repeats is served once. */
    private final long[] served = new long[REMEMBERED_REQUESTS];

    /** Starts at random, so that an answer meant for an earlier process matches no call. */
    private long nextId;

    /**
     * Starts listening, so it must be made before the cluster starts.
     *
     * @param channel a byte that tells this protocol's messages from those of every other
     * @param servers who answers for each partition
     */
    public Calls(Site site, int channel, Function<Decoder, Question<S, ?>> decoder, IntFunction<S> servers) {
        this.site = site;
        this.channel = channel;
        this.decoder = decoder;
        this.servers = servers;
        nextId = site.loop().random().nextLong();
        site.cluster().subscribe(this);
        site.cluster().receiveIn(this);
        site.loop().every(TICK_MILLIS, this::tick);
    }

    /** For a request whose loss does no harm. */
    public void tell(NodeId to, int partition, Question<S, Done> command) {
        call(to, partition, command, Reply.of(done -> {}, failure -> {}));
    }

    public <R> void call(NodeId to, int partition, Question<S, R> request, Reply<R> reply) {
        call(to, partition, request, site.loop().nowMillis() + BACKGROUND_TIMEOUT_MILLIS, reply);
    }

    public <R> void call(NodeId to, int partition, Question<S, R> request, long deadline, Reply<R> reply) {
        if (to.equals(site.self())) {
            deliver(partition, request, expect(request.answer(), deadline, reply));
            return;
        }
        long id = open(to, request.answer(), deadline, reply);
        Encoder message = header(REQUEST, id).varint(partition);
        request.encode(message);
        if (send(to, message, request.isRepair())) return;
        Failure unsent = site.cluster().isReachable(to)
                ? Failure.of(Failure.Reason.OVERLOAD)
                : Failure.of(Failure.Reason.UNAVAILABLE, to + " is unreachable");
        site.loop().execute(() -> fail(id, unsent));
    }

    /** Keeps the deadline of something that this node does itself, and gives the reply for that to use. */
    public <R> Reply<R> expect(Codec<R> answer, long deadline, Reply<R> reply) {
        long id = open(site.self(), answer, deadline, reply);
        return Reply.of(
                result -> {
                    if (open.remove(id) != null) reply.ok(result);
                },
                failure -> fail(id, failure));
    }

    private <R> long open(NodeId to, Codec<R> answer, long deadline, Reply<R> reply) {
        Call<R> call = new Call<>(to, answer, reply, deadline);
        if (reply instanceof Impatient<R> impatient) call.lateAt = site.loop().nowMillis() + impatient.patienceMillis();
        open.put(nextId, call);
        return nextId++;
    }

    @Override
    public void received(NodeId from, Bytes body) {
        if (body.isEmpty() || body.at(0) != channel) return;
        try {
            Decoder in = new Decoder(body.from(1));
            int type = in.u8();
            long id = in.fixed64();
            site.fence().hear(in);
            if (type == REQUEST) serve(from, id, in.smallVarint(), decoder.apply(in));
            else if (type == FAILURE) fail(id, Failure.decode(in));
            else answer(id, open.get(id), in);
        } catch (MalformedException garbled) {
            LOG.warn("Dropped a garbled message from {}: {}", from, garbled.getMessage());
        }
    }

    /** The call stays open until its answer has been read, so that a garbled one ends in a timeout. */
    private <R> void answer(long id, @Nullable Call<R> call, Decoder in) {
        if (call == null) return;
        R answer = call.answer.decoder().apply(in);
        open.remove(id);
        call.reply.ok(answer);
    }

    private <R> void serve(NodeId from, long id, int partition, Question<S, R> request) {
        int slot = Math.floorMod(id, REMEMBERED_REQUESTS);
        if (served[slot] == id) return;
        served[slot] = id;
        Codec<R> codec = request.answer();
        boolean isRepair = request.isRepair();
        deliver(
                partition,
                request,
                Reply.of(
                        answer -> {
                            Encoder message = header(ANSWER, id);
                            codec.encoder().accept(answer, message);
                            if (!send(from, message, isRepair)) refuse(from, id, Failure.of(Failure.Reason.TIMEOUT));
                        },
                        failure -> refuse(from, id, failure)));
    }

    private <R> void deliver(int partition, Question<S, R> request, Reply<R> reply) {
        if (partition >= site.cluster().state().ring().size())
            throw new MalformedException("there is no partition " + partition);
        site.host().tell(partition, () -> request.askOf(servers.apply(partition), reply));
    }

    private void refuse(NodeId asker, long id, Failure failure) {
        Encoder message = header(FAILURE, id);
        failure.encode(message);
        send(asker, message, false);
    }

    private Encoder header(int type, long id) {
        return site.fence()
                .show(new Encoder(type == REQUEST ? USUAL_REQUEST_BYTES : USUAL_ANSWER_BYTES)
                        .u8(channel)
                        .u8(type)
                        .fixed64(id));
    }

    private boolean send(NodeId to, Encoder message, boolean isRepair) {
        if (!site.cluster().send(to, message.toBytes())) return false;
        site.counts().add(Counts.Event.REPLICA_BYTES_SENT, message.size());
        if (isRepair) site.counts().add(Counts.Event.REPAIR_BYTES_SENT, message.size());
        return true;
    }

    @Override
    public void reachabilityChanged(NodeId node) {
        if (site.cluster().isReachable(node)) return;
        for (long id : matching(call -> call.to.equals(node))) fail(id, Failure.of(Failure.Reason.TIMEOUT));
    }

    private void tick() {
        if (open.isEmpty()) return;
        long now = site.loop().nowMillis();
        for (long id : matching(call -> now >= Math.min(call.deadline, call.lateAt))) {
            Call<?> call = open.get(id);
            if (call == null) continue;
            call.lateAt = Long.MAX_VALUE;
            if (now >= call.deadline) fail(id, Failure.of(Failure.Reason.TIMEOUT));
            else if (call.reply instanceof Impatient<?> impatient) impatient.late();
        }
    }

    /** Ids rather than calls, as answering one call opens and closes others. */
    private List<Long> matching(Predicate<Call<?>> test) {
        List<Long> ids = new ArrayList<>();
        open.forEach((id, call) -> {
            if (test.test(call)) ids.add(id);
        });
        return ids;
    }

    private void fail(long id, Failure failure) {
        Call<?> call = open.remove(id);
        if (call != null) call.reply.failed(failure);
    }
}
