package dev.rondel.server.pb;

import dev.rondel.config.Endpoint;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RingResp;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.server.security.Need;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Lanes;
import dev.rondel.server.service.shell.Work;
import java.util.Collections;
import java.util.Map;

/** Tells a client where the nodes are, and which of them hold each key. */
final class RingCall {
    /** Enough to fail over along; whole lists would grow with the cluster. */
    private static final int NODES_PER_PARTITION = 8;

    private RingCall() {}

    static Work of(Service service) {
        return new Work(
                Need.LOGIN,
                Work.Effect.NONE,
                Lanes.ALL,
                () -> service.addresses()
                        .thenApply(addresses ->
                                PbAnswer.of(MessageCode.RING_RESP, toWire(service.clusterState(), addresses))));
    }

    private static RingResp toWire(ClusterState state, Map<NodeId, Endpoint> addresses) {
        Ring ring = state.ring();
        RingResp.Builder reply = RingResp.newBuilder().setVersion(state.ringVersion());
        for (NodeId node : ring.members()) {
            RingResp.Member.Builder member = RingResp.Member.newBuilder().setName(node.toString());
            Endpoint address = addresses.get(node);
            if (address != null) member.setHost(address.host()).setPort(address.port());
            reply.addMembers(member);
        }
        for (int number = 0; number < ring.size(); number++) {
            RingResp.Partition.Builder partition = RingResp.Partition.newBuilder();
            for (NodeId node : ring.primaries(number, NODES_PER_PARTITION))
                partition.addMembers(Collections.binarySearch(ring.members(), node));
            reply.addPartitions(partition);
        }
        return reply.build();
    }
}
