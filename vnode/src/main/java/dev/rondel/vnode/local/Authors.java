package dev.rondel.vnode.local;

import dev.rondel.crdt.Actor;
import java.util.HashSet;
import java.util.Set;

/** The actors under which this node writes values. None of them ever issues a dot twice. */
public final class Authors {
    /** Past this all actors retire at once, as at a restart, so that lost loans cannot fill the memory. */
    private static final int MAX_LENT = 1 << 16;

    private final long process;

    /** The actors with dots that their values may lack. One that is never given back has retired. */
    private final Set<Actor> lent = new HashSet<>();

    private long oldestEpoch;
    private long epoch;

    Authors(long process) {
        this.process = process;
    }

    /**
     * The actor for this node's next update of the value. The one in the record is used again only within the process
     * that made it: after a crash or a restore the record may lack dots that other replicas have.
     */
    public Actor actorFor(LocalValue value) {
        Actor actor = value.actor();
        if (actor == null
                || actor.process() != process
                || actor.epoch() < oldestEpoch
                || lent.contains(actor)
                || value.summary().context().exhausts(actor)) actor = new Actor(process, epoch++);
        value.writeAs(actor);
        return actor;
    }

    /** Says that the actor has issued dots which are not stored here. */
    public void lend(Actor actor) {
        if (lent.size() == MAX_LENT) {
            oldestEpoch = epoch;
            lent.clear();
        }
        lent.add(actor);
    }

    /** Says that the stored value holds every dot of the actor again. */
    public void giveBack(Actor actor) {
        lent.remove(actor);
    }
}
