package dev.rondel.lab.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.rondel.lab.measure.Traffic.Request;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrafficTest {
    @ParameterizedTest
    @ValueSource(ints = {5, 12})
    void aRequestTakesTheSameMessagesInAClusterOfAnySize(int nodes) {
        // Without anti-entropy the background is nearly the same in every second, so a few requests are enough.
        Traffic traffic = new Traffic(nodes, "ring_size=32", "anti_entropy=passive");

        for (Request request : Request.values()) {
            // A message and its answer for each other replica that is asked, and from outside them one more pair,
            // or two for a write, which is drafted first.
            int atPrimary = request == Request.GET ? 2 : 4;
            assertThat(traffic.messagesFor(request, true, 200))
                    .as("%s", request)
                    .isCloseTo(atPrimary, within(0.5));
            assertThat(traffic.messagesFor(request, false, 200))
                    .as("%s", request)
                    .isCloseTo(atPrimary + (request == Request.GET ? 2 : 4), within(0.5));
        }
    }
}
