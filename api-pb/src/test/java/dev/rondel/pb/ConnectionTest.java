package dev.rondel.pb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ConnectionTest {
    private Connection connection;
    private Socket server;

    @BeforeEach
    void connect() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            connection = Connection.open((InetSocketAddress) listener.getLocalSocketAddress(), Duration.ofSeconds(30));
            server = listener.accept();
        }
    }

    @AfterEach
    void close() throws IOException {
        connection.close();
        server.close();
    }

    @Test
    void sendsARequestAndReadsItsReply() throws IOException {
        answer("00000006" + "8d" + "0a0178" + "1801");

        assertThat(connection.admin(List.of("a")))
                .isEqualTo(AdminResp.newBuilder().setText("x").setOk(true).build());
        assertThat(server.getInputStream().readNBytes(8))
                .asHexString()
                .isEqualToIgnoringCase("00000004" + "8c" + "0a0161");
    }

    @Test
    void staysUsableAfterAnErrorReply() throws IOException {
        answer("00000007000a026e6f1000" + "0000000102");

        assertThatThrownBy(connection::ping)
                .isInstanceOf(ErrorReplyException.class)
                .hasMessage("no");
        connection.ping();
    }

    @Test
    void closesAfterAReplyToSomethingElse() throws IOException {
        answer("000000010e" + "0000000102");

        assertThatThrownBy(connection::ping).hasMessage("expected message code 2 but got 14");
        assertThatThrownBy(connection::ping).hasMessageContaining("closed");
    }

    @Test
    void refusesAnHttpReplyWithoutWaitingForMore() throws IOException {
        server.getOutputStream().write("HTTP/1.1 400".getBytes(UTF_8));

        assertThatThrownBy(connection::ping).isInstanceOf(FrameLengthException.class);
    }

    @Test
    void saysThatTheNodeHungUp() throws IOException {
        server.shutdownOutput();

        assertThatThrownBy(connection::ping).hasMessage("the node closed the connection before it answered");
    }

    private void answer(String hex) throws IOException {
        server.getOutputStream().write(HexFormat.of().parseHex(hex));
    }
}
