package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.Connection;
import dev.rondel.pb.Frame;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbErrorResp;
import dev.rondel.pb.RpbListKeysReq;
import dev.rondel.pb.RpbListKeysResp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.stream.Stream;

/** Riak's listing of keys. Its reply is many frames, at the reader's pace, so it has a connection to itself. */
final class KeyStream {
    private KeyStream() {}

    static Stream<ByteString> open(Session session, RpbListKeysReq request) {
        Connection connection = connect(session, request);
        RpbListKeysResp start = RpbListKeysResp.getDefaultInstance();
        return Stream.iterate(
                        Optional.of(start),
                        Optional::isPresent,
                        last -> last.filter(batch -> !batch.getDone()).map(batch -> receive(connection)))
                .flatMap(batch -> batch.orElseThrow().getKeysList().stream())
                .onClose(() -> close(connection));
    }

    private static Connection connect(Session session, RpbListKeysReq request) {
        Node node = session.router().plan(null).get(0);
        Connection connection = null;
        try {
            connection = node.open();
            connection.setTimeout(session.options().timeout());
            connection.send(MessageCode.LIST_KEYS_REQ, request);
            connection.flush();
            return connection;
        } catch (IOException e) {
            if (connection != null) close(connection);
            throw new UnavailableException("%s could not be reached (%s)".formatted(node, e.getMessage()), e);
        }
    }

    private static RpbListKeysResp receive(Connection connection) {
        try {
            Frame reply = connection.receive();
            if (reply.code() == MessageCode.ERROR_RESP.number()) throw Refusals.of(reply.parse(RpbErrorResp.parser()));
            return reply.expect(MessageCode.LIST_KEYS_RESP).parse(RpbListKeysResp.parser());
        } catch (IOException e) {
            throw new UnavailableException("the listing was cut short (%s)".formatted(e), e);
        }
    }

    private static void close(Connection connection) {
        try {
            connection.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
