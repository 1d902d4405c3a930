package dev.rondel.vnode.shard;

import dev.rondel.crdt.Operation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** Questions about an operation and those nested in it. */
final class Steps {
    private Steps() {}

    /** It keeps its own stack, as the operation has yet to be checked for depth. */
    static boolean any(Operation operation, Predicate<Operation> test) {
        Deque<Operation> steps = new ArrayDeque<>(List.of(operation));
        while (!steps.isEmpty()) {
            Operation step = steps.pop();
            if (test.test(step)) return true;
            if (step instanceof Operation.Fields fields)
                for (Operation.FieldUpdate update : fields.updates()) steps.push(update.operation());
        }
        return false;
    }

    /** Whether the step itself takes away what its context covers. */
    static boolean removes(Operation step) {
        if (step instanceof Operation.Members members)
            return members.changes().stream().anyMatch(change -> !change.add());
        if (step instanceof Operation.Fields fields) return !fields.removes().isEmpty();
        return step instanceof Operation.Clear || (step instanceof Operation.Switch flag && !flag.enable());
    }
}
