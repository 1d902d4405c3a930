package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.MapOp;
import dev.rondel.pb.MapUpdate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the client must know of an operation on a data type. */
final class Operations {
    private Operations() {}

    /** Whether it removes or disables anything, and so wants a context. */
    static boolean removes(DtOp op) {
        return op.getSetOp().getRemovesCount() > 0 || removes(op.getMapOp());
    }

    /**
     * A second add to a set is not idempotent, as it would undo a remove made since the first. Nor is any update in a
     * map, which would bring back its field.
     */
    static boolean isIdempotent(DtOp op, boolean hasContext) {
        if (op.hasGsetOp() || op.hasHllOp()) return true;
        return hasContext
                && !op.hasCounterOp()
                && op.getSetOp().getAddsCount() == 0
                && op.getMapOp().getUpdatesCount() == 0;
    }

    /**
     * What is left to do if the key was read as absent, which gives no context: there is nothing to remove, and the
     * server would refuse to try. Null if nothing is left.
     */
    static @Nullable DtOp forAbsentKey(DtOp op) {
        if (op.hasMapOp()) {
            MapOp left = withoutRemoves(op.getMapOp());
            return left.getUpdatesCount() == 0
                    ? null
                    : op.toBuilder().setMapOp(left).build();
        }
        List<ByteString> adds = op.getSetOp().getAddsList();
        return adds.isEmpty() ? null : SetRef.op(adds, List.of());
    }

    private static MapOp withoutRemoves(MapOp op) {
        MapOp.Builder left = MapOp.newBuilder();
        for (MapUpdate update : op.getUpdatesList()) {
            MapUpdate.Builder kept = update.toBuilder();
            if (update.hasSetOp()) kept.setSetOp(update.getSetOp().toBuilder().clearRemoves());
            if (update.hasMapOp()) kept.setMapOp(withoutRemoves(update.getMapOp()));
            left.addUpdates(kept);
        }
        return left.build();
    }

    private static boolean removes(MapOp op) {
        return op.getRemovesCount() > 0 || op.getUpdatesList().stream().anyMatch(Operations::removes);
    }

    private static boolean removes(MapUpdate update) {
        return update.getSetOp().getRemovesCount() > 0
                || (update.hasFlagOp() && update.getFlagOp() == MapUpdate.FlagOp.DISABLE)
                || removes(update.getMapOp());
    }
}
