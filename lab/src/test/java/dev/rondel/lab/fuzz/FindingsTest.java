package dev.rondel.lab.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Dot;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.call.Codec;
import dev.rondel.vnode.call.Question;
import dev.rondel.vnode.protocol.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What bad input once did to a running cluster. Faults of one decoder are tested in its module. */
class FindingsTest {
    @Test
    void aVclockThatUsesUpAnotherReplicasDotsLeavesTheKeyWritable() {
        SimCluster sim = new SimCluster(1).form(2);
        sim.createType("plain");
        Key key = SimCluster.key("plain", "k");
        sim.node(0).client().put(key, "first").get();
        Dot first = sim.node(0).local(key).kernel().siblings().get(0).dot();
        Bytes forged = Tokens.ofContext(
                CausalContext.of(new Dot(first.actor(), 1L << 56)).withoutGaps());

        sim.node(1).client().put(key, "forged", forged).get();
        sim.node(0).client().put(key, "later").get();

        assertThat(sim.node(1).client().values(key)).containsExactly("forged", "later");
    }

    /** Its answer is written as nothing, and read as eight bytes. */
    private record Garbling() implements Question<String, Long> {
        @Override
        public void encode(Encoder out) {}

        @Override
        public Codec<Long> answer() {
            return new Codec<>((answer, out) -> {}, Decoder::fixed64);
        }

        @Override
        public void askOf(String server, Reply<Long> reply) {
            reply.ok(0L);
        }
    }

    @Test
    void aCallWhoseAnswerIsGarbledTimesOut() {
        Map<NodeId, Calls<String>> calls = new HashMap<>();
        SimCluster sim = new SimCluster(1)
                .onBoot(node -> calls.put(
                        node.id(), new Calls<>(node.data().site(), 200, in -> new Garbling(), partition -> "")))
                .form(2);
        List<Object> ends = new ArrayList<>();

        calls.get(sim.node(0).id()).call(sim.node(1).id(), 0, new Garbling(), Reply.of(ends::add, ends::add));
        sim.await("the call ends", () -> !ends.isEmpty());

        assertThat(ends).containsExactly(Failure.of(Failure.Reason.TIMEOUT));
    }
}
