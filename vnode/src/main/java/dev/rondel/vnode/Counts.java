package dev.rondel.vnode;

/** What the data layer of one node has done since it started. */
public final class Counts {
    /** Each name, in lower case, is the name of a statistic. */
    public enum Event {
        VNODE_GETS,
        VNODE_PUTS,
        /** Steps of a listing or index query. */
        VNODE_INDEX_READS,
        /** Writes that changed a value's index terms. */
        VNODE_INDEX_WRITES,
        READ_REPAIRS,
        COORD_REDIRS,
        /** Siblings dropped, unseen by the writer, because the bucket keeps only the last write. */
        WRITES_DROPPED,
        HINTS_STORED,
        HINTS_DELIVERED,
        ANTI_ENTROPY_EXCHANGES,
        ANTI_ENTROPY_REPAIRS,
        STATE_MERGES,
        DAMAGED_VALUES,
        SCRUBS,
        REAP_ROUNDS,
        TOMBSTONES_REAPED,
        REPLICA_BYTES_SENT,
        /** The part of the bytes sent that served repair and handoff. */
        REPAIR_BYTES_SENT
    }

    private final long[] totals = new long[Event.values().length];

    @SuppressWarnings("EnumOrdinal") // The totals are never stored or sent.
    public long total(Event event) {
        return totals[event.ordinal()];
    }

    @SuppressWarnings("EnumOrdinal")
    public void add(Event event, long amount) {
        totals[event.ordinal()] += amount;
    }

    public void add(Event event) {
        add(event, 1);
    }
}
