package dev.rondel.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.Served;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** A fresh node for each test, and one connection that shows responses exactly as they were framed. */
abstract class HttpFixture {
    static final String TEXT = "Content-Type: text/plain";
    static final String JSON = "Content-Type: application/json";

    record Got(int status, Map<String, String> headers, Bytes bytes) {
        String body() {
            return bytes.toUtf8();
        }

        JsonNode json() throws IOException {
            return new ObjectMapper().readTree(body());
        }

        String header(String name) {
            return headers.get(name);
        }

        /** The status and the body, with single quotes for double. */
        String summary() {
            return (status + " " + body()).strip().replace('"', '\'');
        }
    }

    Served node;
    Socket socket;
    InputStream in;

    @BeforeEach
    void start() throws IOException {
        node = new Served(Served.USUAL);
        connect();
    }

    void connect() throws IOException {
        if (socket != null) socket.close();
        socket = node.httpSocket();
        in = new BufferedInputStream(socket.getInputStream());
    }

    @AfterEach
    void stop() throws IOException {
        try {
            socket.close();
            node.untilStat("request_bytes_active", bytes -> bytes == 0);
        } finally {
            node.close();
        }
    }

    Got get(String target, String... headers) throws IOException {
        return call("GET", target, "", headers);
    }

    /** Posts JSON that is written with single quotes. */
    Got post(String target, String json) throws IOException {
        return call("POST", target, json.replace('\'', '"'), JSON);
    }

    Got call(String method, String target, String body, String... headers) throws IOException {
        send(method, target, body.getBytes(UTF_8), headers);
        return receive(method.equals("HEAD"));
    }

    void send(String method, String target, byte[] body, String... headers) throws IOException {
        write(method + " " + target + " HTTP/1.1\r\nHost: localhost:8098\r\nContent-Length: " + body.length + "\r\n"
                + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining()) + "\r\n");
        socket.getOutputStream().write(body);
    }

    void write(String octets) throws IOException {
        socket.getOutputStream().write(octets.getBytes(ISO_8859_1));
    }

    Got receive(boolean headOnly) throws IOException {
        int status = Integer.parseInt(line().substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = line(); !line.isEmpty(); line = line()) {
            String[] header = line.split(": ", 2);
            assertThat(headers.put(header[0], header[1]))
                    .as("an earlier " + header[0])
                    .isNull();
        }
        boolean bodiless = headOnly || status == 100 || status == 204 || status == 304;
        return new Got(status, headers, bodiless ? Bytes.EMPTY : Bytes.wrap(body(headers)));
    }

    private byte[] body(Map<String, String> headers) throws IOException {
        if (headers.containsKey("Content-Length"))
            return in.readNBytes(Integer.parseInt(headers.get("Content-Length")));
        if (!headers.containsKey("Transfer-Encoding")) return in.readAllBytes();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        int size;
        do {
            size = Integer.parseInt(line(), 16);
            body.write(in.readNBytes(size));
            assertThat(line()).isEmpty();
        } while (size > 0);
        return body.toByteArray();
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) throw new EOFException();
            line.append((char) next);
        }
        return line.substring(0, line.length() - 1);
    }
}
