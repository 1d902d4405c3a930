package dev.rondel.lab.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.pb.AdminReq;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.MessageCode;
import dev.rondel.server.backup.Remote;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Makes requests through a {@link Door}. JSON is written, and shown, with single quotes for double. */
public record Client(Door door) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int FRAME_HEADER_BYTES = Integer.BYTES + 1;

    public record Response(int status, HttpHeaders headers, String body) {
        public JsonNode json() {
            return JSON.readTree(body);
        }

        /** Those of the rows in a transactional read or scan. */
        public List<String> values() {
            return json().findValues("value").stream()
                    .map(value -> value.isNull() ? "null" : value.asString())
                    .toList();
        }

        /** The part of the body at a JSON pointer, with the quotes of a string left out. */
        public String at(String pointer) {
            JsonNode part = json().requiredAt(pointer);
            return part.isString() ? part.asString() : part.toString().replace('"', '\'');
        }

        public String vclock() {
            return headers.get("X-Riak-Vclock");
        }

        Response succeeded() {
            if (status >= 300) throw new AssertionError("a request got " + status + ": " + body);
            return this;
        }
    }

    public Response get(String target) {
        return call("GET", target, "").succeeded();
    }

    public Response put(String target, String text, String... headers) {
        String[] all = Stream.concat(Stream.of("Content-Type: text/plain"), Stream.of(headers))
                .toArray(String[]::new);
        return call("PUT", target, text, all).succeeded();
    }

    public Response post(String target, String json) {
        return json("POST", target, json).succeeded();
    }

    public Response json(String method, String target, String json) {
        return call(method, target, json.replace('\'', '"'), "Content-Type: application/json");
    }

    public Response call(String method, String target, String body, String... headers) {
        String head = "%s %s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %d\r\n\r\n"
                .formatted(
                        method,
                        target,
                        Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining()),
                        body.getBytes(UTF_8).length);
        EmbeddedChannel reader =
                new EmbeddedChannel(new HttpResponseDecoder(), new HttpObjectAggregator(Integer.MAX_VALUE));
        reader.writeInbound(Unpooled.wrappedBuffer(
                door.exchange(Door.Protocol.HTTP, Bytes.utf8(head + body)).asBuffer()));
        FullHttpResponse response = reader.readInbound();
        if (response == null) throw new AssertionError(method + " " + target + " got no whole response");
        try {
            return new Response(
                    response.status().code(),
                    response.headers(),
                    response.content().toString(UTF_8));
        } finally {
            response.release();
            reader.finishAndReleaseAll();
        }
    }

    /** Runs an admin command, which must succeed, and gives its text. */
    public String admin(String... words) {
        AdminResp answer = ask(AdminReq.newBuilder().addAllWords(List.of(words)));
        if (!answer.getOk()) throw new AssertionError(List.of(words) + " failed: " + answer.getText());
        return answer.getText();
    }

    /** For backups and restores. */
    public Remote remote() {
        return new Remote(step -> {
            AdminResp answer = ask(AdminReq.newBuilder().setStep(ByteString.copyFrom(step.asBuffer())));
            if (!answer.getOk()) throw new Remote.Refusal(answer.getText());
            return Bytes.wrap(answer.getStep().toByteArray());
        });
    }

    private AdminResp ask(AdminReq.Builder request) {
        return pb(MessageCode.ADMIN_REQ, request.build(), AdminResp.parser());
    }

    public <M> M pb(MessageCode code, MessageLite request, Parser<M> answer) {
        Bytes frame = door.exchange(Door.Protocol.PB, frame(message(code, request)));
        Bytes body = frame.from(FRAME_HEADER_BYTES);
        if (frame.at(Integer.BYTES) == 0) throw new AssertionError(code + " failed: " + body);
        try {
            return answer.parseFrom(body.asBuffer());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A frame without its length. */
    public static Bytes message(MessageCode code, MessageLite request) {
        return Bytes.EMPTY.append(code.number()).concat(Bytes.wrap(request.toByteArray()));
    }

    public static Bytes frame(Bytes message) {
        return Bytes.wrap(ByteBuffer.allocate(Integer.BYTES)
                        .putInt(message.length())
                        .array())
                .concat(message);
    }
}
