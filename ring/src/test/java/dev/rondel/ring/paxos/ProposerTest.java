package dev.rondel.ring.paxos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ProposerTest {
    private record Answer(Proposer<Integer> to, int from, Register register) {}

    private record Asking(Proposer<Integer> from, Request request) {}

    @Property(seed = "1", tries = 300)
    void oneValueIsChosenHoweverMessagesAreLostRepeatedOrReordered(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Register[] acceptors = {Register.EMPTY, Register.EMPTY, Register.EMPTY};
        List<Asking> requests = new ArrayList<>();
        List<Answer> answers = new ArrayList<>();
        Set<Bytes> chosen = new HashSet<>();
        for (int round = 1; round <= 6 || chosen.isEmpty(); round++) {
            Ballot ballot = new Ballot(round, random.nextLong());
            Proposer<Integer> proposer = new Proposer<>(ballot, Bytes.utf8("v" + round), agreed -> agreed.size() >= 2);
            requests.add(new Asking(proposer, proposer.request()));
            for (int steps = random.nextInt(40); steps > 0; steps--) {
                Asking asking = recent(requests, random);
                int acceptor = random.nextInt(acceptors.length);
                acceptors[acceptor] = acceptors[acceptor].after(asking.request());
                answers.add(new Answer(asking.from(), acceptor, acceptors[acceptor]));
                Answer answer = recent(answers, random);
                Proposer.Step step = answer.to().answered(answer.from(), answer.register());
                if (step == Proposer.Step.SEND)
                    requests.add(new Asking(answer.to(), answer.to().request()));
                if (step == Proposer.Step.CHOSEN) chosen.add(answer.to().value());
            }
        }
        assertThat(chosen).hasSize(1);
    }

    private static <T> T recent(List<T> sent, SplittableRandom random) {
        return sent.get(random.nextInt(Math.max(0, sent.size() - 4), sent.size()));
    }
}
