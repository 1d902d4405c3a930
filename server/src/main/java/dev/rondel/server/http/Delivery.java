package dev.rondel.server.http;

import dev.rondel.server.service.shell.Answer.Progress;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;

/**
 * How a client wants its response sent.
 *
 * @param version the client's
 */
record Delivery(HttpVersion version, boolean headOnly, boolean keepAlive) {
    static final Delivery LAST = new Delivery(HttpVersion.HTTP_1_1, false, false);
    static final Delivery INTERIM = new Delivery(HttpVersion.HTTP_1_1, false, true);

    static Delivery of(HttpRequest request) {
        return new Delivery(
                request.protocolVersion(), request.method().equals(HttpMethod.HEAD), HttpUtil.isKeepAlive(request));
    }

    boolean allowsChunks() {
        return version.compareTo(HttpVersion.HTTP_1_1) >= 0;
    }

    Progress ending() {
        return keepAlive ? Progress.DONE : Progress.FINAL;
    }

    /** Without chunks, only the end of the connection can mark the end of a body of unknown length. */
    Progress endingOfStream() {
        return allowsChunks() ? ending() : Progress.FINAL;
    }
}
