package dev.rondel.txn.protocol;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Moves the horizon in the metadata log, and deletes this node's versions and registers that it leaves behind. */
final class Collector {
    private static final long MIN_PERIOD_MICROS = 60_000_000;
    private static final int PERIODS_PER_HISTORY = 4;
    private static final long POLL_TIMEOUT_MILLIS = 2_000;
    private static final int ROWS_PER_STEP = 512;

    private final Parts parts;
    private final Clock clock;
    private @Nullable Retention sweptFor;
    private boolean isAdvancing;
    private boolean isSweeping;

    Collector(Parts parts, Clock clock) {
        this.parts = parts;
        this.clock = clock;
    }

    void tick() {
        Retention retention = parts.retention();
        if (!parts.site.cluster().isReady()) return;
        if (!isAdvancing && isFirstReachable()) clock.whenSet(Reply.of(_ -> {}, failure -> {}), this::advanceIfDue);
        if (isSweeping || retention.horizon().collected() == 0 || retention.equals(sweptFor)) return;
        isSweeping = true;
        sweptFor = retention;
        parts.replica.edit(this::forgetRegisters, step(() -> sweep(Bytes.EMPTY)));
    }

    /** Any member may move the horizon; this only keeps them from all trying. */
    private boolean isFirstReachable() {
        return parts.state().ring().members().stream()
                .filter(parts::isReachable)
                .findFirst()
                .equals(Optional.of(parts.site.self()));
    }

    /** The horizon stays a period behind, so that a request or scan begun within the history can finish. */
    private void advanceIfDue() {
        ClusterState state = parts.state();
        Retention retention = parts.retention();
        Retention.Horizon horizon = retention.horizon();
        long period = Math.max(MIN_PERIOD_MICROS, retention.shortestHistory() / PERIODS_PER_HISTORY);
        long collected = clock.wall() - period;
        if (isAdvancing || collected < horizon.collected() + period) return;
        isAdvancing = true;
        List<NodeId> members = state.members().stream().map(Member::node).toList();
        parts.askEach(members, new Ask.OldestLock(state.epoch()), parts.nowMillis() + POLL_TIMEOUT_MILLIS, oldest -> {
            // Closed ids take no new locks, and none is being copied, so if no member holds one, none ever will.
            boolean isClear = state.nextRing() == null
                    && oldest.size() == members.size()
                    && oldest.stream().allMatch(time -> time >= horizon.closed());
            Bytes entry =
                    horizon.raisedTo(collected, collected - retention.longestHistory(), isClear ? horizon.closed() : 0);
            parts.site
                    .cluster()
                    .setEntry(
                            Retention.HORIZON_ENTRY,
                            now -> now.equals(state) ? entry : now.entries().get(Retention.HORIZON_ENTRY),
                            outcome -> isAdvancing = false);
        });
    }

    private void forgetRegisters(Edit edit) {
        Bytes firstKept =
                TxnId.lowestAt(parts.retention().horizon().forgotten()).toBytes();
        for (Group group : Group.ofRegisters(parts.state())) {
            edit.deleteRange(Table.REGISTERS, group.prefix(), group.prefix().concat(firstKept));
        }
    }

    /** Deletes some versions that come after a position. */
    private void sweep(Bytes after) {
        List<Bytes> positions = new ArrayList<>();
        Consumer<Edit> changes = edit -> {
            if (!after.isEmpty()) positions.add(after);
            try (Cursor rows = Table.VERSIONS.scanFrom(parts.site.store(), after.append(0))) {
                while (positions.size() < ROWS_PER_STEP && rows.next()) positions.add(Table.keyOf(rows.key()));
            }
            for (int i = 1; i < positions.size(); i++) {
                if (isObsolete(positions.get(i), positions.get(i - 1))) edit.delete(Table.VERSIONS, positions.get(i));
            }
        };
        parts.replica.edit(changes, step(() -> {
            if (positions.size() < ROWS_PER_STEP) isSweeping = false;
            else sweep(positions.get(ROWS_PER_STEP - 1));
        }));
    }

    /** A version is in force until the key's next. It is obsolete once no time in between can be read. */
    private boolean isObsolete(Bytes position, Bytes previous) {
        Bytes address = Version.prefixOf(position);
        if (!address.equals(Version.prefixOf(previous))) return false;
        BucketId bucket = Address.keyOf(address).bucket();
        BucketProps props = parts.state().props(bucket);
        long replacedAt = Version.timeOf(previous);
        Retention retention = parts.retention();
        return props != null
                && replacedAt <= retention.keptFrom(props)
                && !retention.pins(bucket, Version.timeOf(position), replacedAt);
    }

    private Reply<Done> step(Runnable next) {
        return Reply.of(done -> parts.timers.after(0, next), failure -> {
            isSweeping = false;
            sweptFor = null;
        });
    }
}
