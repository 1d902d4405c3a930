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
import java.util.StringJoiner;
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

    /** Asks the first node that can be reached. */
    private static Connection connect(Session session, RpbListKeysReq request) {
        StringJoiner failures = new StringJoiner("; ", " (", ")");
        IOException last = null;
        for (Node node : session.router().plan(null)) {
            Connection connection = null;
            try {
                connection = node.open();
                connection.setTimeout(session.options().timeout());
                connection.send(MessageCode.LIST_KEYS_REQ, request);
                connection.flush();
                return connection;
            } catch (IOException e) {
                if (connection != null) close(connection);
                failures.add(node + ": " + e.getMessage());
                last = e;
            }
        }
        if (last != null && Refusals.isOfLogin(last))
            throw new AccessDeniedException("could not log in" + failures, last);
        throw new UnavailableException("no node could be reached" + failures, last);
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
