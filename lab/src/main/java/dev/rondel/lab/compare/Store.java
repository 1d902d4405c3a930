package dev.rondel.lab.compare;

import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.Locale;

/** The stores compared, in the order that they run: Rondel is last, as it is also given the faster peer's rate. */
enum Store {
    CASSANDRA("Cassandra"),
    ETCD("etcd"),
    RONDEL("Rondel");

    final String title;

    Store(String title) {
        this.title = title;
    }

    Contender start(EventLoop loop) throws IOException {
        return switch (this) {
            case CASSANDRA -> new CassandraContender(loop);
            case ETCD -> new EtcdContender(loop);
            case RONDEL -> new RondelContender(loop);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
