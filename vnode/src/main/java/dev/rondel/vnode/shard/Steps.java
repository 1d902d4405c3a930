package dev.rondel.vnode.shard;

import dev.rondel.crdt.Operation;
import java.util.function.Predicate;

/** Questions about an operation and those nested in it. */
final class Steps {
    private Steps() {}

    static boolean any(Operation operation, Predicate<Operation> test) {
        return test.test(operation)
                || (operation instanceof Operation.Fields fields
                        && fields.updates().stream().anyMatch(update -> any(update.operation(), test)));
    }

    /** Whether the step itself takes away what its context covers. */
    static boolean removes(Operation step) {
        if (step instanceof Operation.Members members)
            return members.changes().stream().anyMatch(change -> !change.add());
        if (step instanceof Operation.Fields fields) return !fields.removes().isEmpty();
        return step instanceof Operation.Clear || (step instanceof Operation.Switch flag && !flag.enable());
    }
}
