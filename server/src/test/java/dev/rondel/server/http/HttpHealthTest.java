package dev.rondel.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class HttpHealthTest extends HttpFixture {
    @Test
    void aNodeWithAFullDiskIsAliveButNotReady() throws IOException {
        node.setDiskFull(true);
        assertThat(call("PUT", "/buckets/b/keys/k", "v", TEXT).status()).isEqualTo(503);

        assertThat(get("/health").summary()).isEqualTo("200 alive");
        assertThat(get("/ready").summary()).isEqualTo("503 not ready: the disk is full");
        assertThat(get("/metrics").body()).contains("rondel_ready 0.0", "rondel_requests_failed_total 1.0");

        node.setDiskFull(false);
        assertThat(get("/ready").summary()).isEqualTo("200 ready");
        assertThat(get("/metrics").body()).contains("rondel_ready 1.0");
    }
}
