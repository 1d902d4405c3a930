package dev.rondel.vnode.shard;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Loop;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The actors under which this node writes spanning updates: one for each value, so that its context stays small, used
 * by one update at a time. They live only in memory, and one that is forgotten is never used again.
 */
final class Lanes {
    private static final int MAX_WAITING = 4096;
    /** A lane weighs one for each shard and this much besides, which is about a sixteenth of its bytes. */
    private static final int BASE_WEIGHT = 32;

    private static final int MAX_WEIGHT = 2 << 20;

    private record Turn(Consumer<Lane> update, long deadline) {}

    /** One value's actor, and the updates that wait for it. The first of them has it. */
    final class Lane {
        private final Deque<Turn> turns = new ArrayDeque<>(1);
        private Mark mark;

        private Lane(int shards) {
            mark = newMark(shards);
        }

        /** That of the actor's last update, all of whose parts are stored or will be. */
        Mark mark() {
            return mark;
        }

        void advanceTo(Mark next) {
            mark = next;
        }

        /** For when the actor's dots cannot all be found, or it is not known whether the last ones exist. */
        void changeActor() {
            mark = newMark(mark.counters().size());
        }

        void leave() {
            turns.pop();
            if (!turns.isEmpty()) loop.execute(() -> turns.element().update.accept(this));
        }
    }

    private final Loop loop;
    private final long process;
    /** In order of their last use. */
    private final Map<Bytes, Lane> lanes = new LinkedHashMap<>();

    private long epoch;
    private long weight;

    Lanes(Loop loop) {
        this.loop = loop;
        process = loop.random().nextLong();
    }

    /**
     * Gives the lane to the update in its turn, which must leave it; or says that too many are waiting. An update that is
     * still waiting at its deadline may be dropped untold.
     */
    boolean enter(ValueId parent, long deadline, Consumer<Lane> update) {
        Lane lane = lanes.remove(parent.key());
        if (lane == null) {
            lane = new Lane(parent.props().shards());
            weight += weightOf(lane);
            forgetOldest();
        }
        lanes.put(parent.key(), lane);
        Turn current = lane.turns.poll();
        long now = loop.nowMillis();
        lane.turns.removeIf(turn -> turn.deadline <= now);
        if (current != null) lane.turns.push(current);
        if (lane.turns.size() >= MAX_WAITING) return false;
        lane.turns.add(new Turn(update, deadline));
        if (lane.turns.size() == 1) update.accept(lane);
        return true;
    }

    private void forgetOldest() {
        for (Iterator<Lane> oldest = lanes.values().iterator();
                weight > MAX_WEIGHT && oldest.hasNext();
                oldest.remove()) {
            weight -= weightOf(oldest.next());
        }
    }

    private static int weightOf(Lane lane) {
        return BASE_WEIGHT + lane.mark.counters().size();
    }

    private Mark newMark(int shards) {
        return Mark.first(new Actor(process, epoch++), shards);
    }
}
