package dev.rondel.server.pb;

import dev.rondel.server.service.Limits;
import dev.rondel.server.service.Served;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A fresh node and a connection to it for each test. */
abstract class PbFixture {
    Served node;
    PbClient client;

    @BeforeEach
    void start() throws IOException {
        start(Served.USUAL);
    }

    private void start(Limits limits) throws IOException {
        node = new Served(limits);
        client = new PbClient(node);
    }

    void restartWith(Limits limits) throws IOException {
        stop();
        start(limits);
    }

    @AfterEach
    void stop() throws IOException {
        try {
            client.close();
            node.untilStat("request_bytes_active", bytes -> bytes == 0);
            node.untilStat("requests_active", requests -> requests == 0);
        } finally {
            node.close();
        }
    }
}
