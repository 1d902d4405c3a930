package dev.rondel.vnode.local;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Merge;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.RowStream;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.storage.Batch;
import dev.rondel.storage.Store;
import java.util.List;

/**
 * A state merge into a value stored by reference. The joined rows are written to the value's other generation while
 * the current one goes on serving. Then the deltas that arrived meanwhile are replayed there, and one record makes it
 * current. So no read sees part of a merge, and a crash leaves the value as it was.
 */
public final class Staging {
    private static final int STEP_BYTES = 256 << 10;

    private final Values values;
    private final Store store;
    private final ValueId id;
    private final Store.Snapshot snapshot;
    private final Merge merge;
    private final Area area;
    private Summary joined;
    private long replayFrom;

    Staging(Values values, Store store, LocalValue ours, CausalContext theirContext) {
        this.values = values;
        this.store = store;
        id = ours.id();
        area = Area.rowsOf(id.key(), ours.reference().otherGeneration());
        Batch batch = new Batch();
        Area.STAGING.into(batch).putRow(id.key(), Bytes.EMPTY);
        area.clear(batch);
        store.write(batch);
        snapshot = store.snapshot();
        merge = new Merge(new RowStream(ours.rowsIn(snapshot), ours.summary()), theirContext);
        joined = merge.startingSummary();
        replayFrom = ours.log().end();
    }

    ValueId id() {
        return id;
    }

    public boolean needsPage() {
        return merge.needsPage();
    }

    public void offer(List<RawRow> page, boolean last) {
        merge.offer(page, last);
    }

    /**
     * Does a bounded amount of work, and says whether the merge has taken effect.
     *
     * @throws RefusedException if it never can, and must start again
     */
    public boolean step() {
        LocalValue current = values.open(id);
        if (!values.isUnderWay(this) || current.isEmbedded())
            throw new RefusedException("the value was dropped during its repair");
        DotKernel staged = new DotKernel(joined, new Overlay(area.in(store)), current.log());
        if (merge.isDone()) replay(current.log(), staged);
        else merge.step(staged, STEP_BYTES);
        Batch batch = new Batch();
        staged.rows().writeTo(area.into(batch));
        joined = staged.summary();
        if (merge.isDone() && replayFrom == current.log().end()) {
            takeEffect(current, staged.rows(), batch);
            return true;
        }
        store.write(batch);
        return false;
    }

    private void replay(DeltaLog log, DotKernel staged) {
        DeltaLog.Run run = log.read(replayFrom, dot -> !joined.context().contains(dot), STEP_BYTES);
        for (Bytes delta : run.deltas()) staged.apply(Delta.decode(delta));
        replayFrom = run.next();
    }

    private void takeEffect(LocalValue current, RowSource rows, Batch batch) {
        Header.Reference old = current.reference();
        Area.rowsOf(id.key(), old.generation()).clear(batch);
        Area.STAGING.into(batch).deleteRow(id.key());
        Header.Reference flipped = new Header.Reference(old.otherGeneration(), old.logStart(), old.logEnd());
        values.store(current, new Header(current.actor(), joined, flipped), rows, batch);
        values.ended(this);
        snapshot.close();
    }

    /** Ends a merge that has not taken effect. */
    public void abandon() {
        values.ended(this);
        snapshot.close();
        values.clearStaging(id);
    }
}
