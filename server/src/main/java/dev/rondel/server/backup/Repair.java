package dev.rondel.server.backup;

import dev.rondel.ring.NodeId;
import dev.rondel.vnode.protocol.Scrub;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Has every reachable member scrub its data and then compare it with its peers, and waits for them. */
public final class Repair {
    /** What one member found. It is not {@code isComplete} if it, or a peer that it compares with, did not answer. */
    public record Finding(String node, boolean isComplete, long damage, long repaired) {}

    private Repair() {}

    public static List<Finding> run(Remote remote, Consumer<String> progress) throws IOException {
        Survey survey = remote.survey(null);
        List<NodeId> reachable = new ArrayList<>(survey.members());
        reachable.removeAll(survey.unreachable());
        for (NodeId node : reachable) remote.ask(node, Step.Op.REPAIR);
        List<Finding> findings = new ArrayList<>();
        for (NodeId node : survey.members())
            findings.add(
                    reachable.contains(node)
                            ? await(remote, node, progress)
                            : new Finding(node.toString(), false, 0, 0));
        return findings;
    }

    private static Finding await(Remote remote, NodeId node, Consumer<String> progress) throws IOException {
        while (true) {
            Scrub.Status status = Scrub.Status.decode(remote.ask(node, Step.Op.REPAIR_STATUS));
            if (status.activity().isEmpty())
                return new Finding(node.toString(), status.isComplete(), status.damage(), status.repaired());
            progress.accept(node + " is " + status.activity());
            Remote.pause();
        }
    }
}
