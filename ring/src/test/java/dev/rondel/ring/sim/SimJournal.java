package dev.rondel.ring.sim;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Journal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** A node's journal file, which outlives its runs. To wipe the node, make a new one. */
public final class SimJournal {
    private static final int MAX_SYNC_MILLIS = 10;

    private final List<Bytes> written = new ArrayList<>();
    private int synced;

    /** The file as it is now. */
    public SimJournal copy() {
        SimJournal copy = new SimJournal();
        copy.written.addAll(written);
        copy.synced = synced;
        return copy;
    }

    /** Opens the file for a new run. Of the events that the last run had not synced, only some first few remain. */
    public Journal open(SimLoop loop) {
        synced = loop.random().nextInt(synced, written.size() + 1);
        written.subList(synced, written.size()).clear();
        List<Bytes> recovered = List.copyOf(written);
        Queue<Runnable> waiting = new ArrayDeque<>();
        return new Journal() {
            @Override
            public List<Bytes> recovered() {
                return recovered;
            }

            @Override
            public void append(Bytes event, Runnable whenDurable) {
                written.add(event);
                waiting.add(whenDurable);
                loop.after(loop.random().nextInt(1, MAX_SYNC_MILLIS + 1), () -> {
                    synced++;
                    waiting.remove().run();
                });
            }
        };
    }
}
