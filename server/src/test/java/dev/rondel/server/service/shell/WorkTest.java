package dev.rondel.server.service.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.security.Need;
import dev.rondel.vnode.Key;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkTest {
    private static Key key(String name) {
        return new Key(new BucketId(Bytes.utf8("txn"), Bytes.utf8("b")), Bytes.utf8(name));
    }

    private static Work transaction(String keys) {
        Lanes lanes = Lanes.of(Stream.of(keys.split("")).map(WorkTest::key).toList());
        return Work.writingMany(Need.NOTHING, lanes, CompletableFuture::new);
    }

    @Test
    void aTransactionWaitsOnlyForWorkOnItsKeys() {
        assertThat(transaction("ab").mustFollow(transaction("cd"))).isFalse();
        assertThat(transaction("ab").mustFollow(transaction("cb"))).isTrue();
        assertThat(Work.reading(key("b"), CompletableFuture::new).mustFollow(transaction("ab")))
                .isTrue();
    }

    @Test
    void aTransactionOfManyKeysRunsAlone() {
        Work many = transaction("abcdefghijklmnopq");

        assertThat(many.mustFollow(transaction("z"))).isTrue();
        assertThat(transaction("z").mustFollow(many)).isTrue();
    }
}
