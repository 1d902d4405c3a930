package dev.rondel.ring;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.config.BucketId;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The limits that would take a real node minutes to reach. */
class CatalogLimitsTest {
    private static final PropOverrides PROPS = PropOverrides.of(Map.of("r", 1));
    private static final Change SET_BUCKET = new Change.SetBucket(BucketId.of("default", "b"), PROPS);

    @Test
    void typesAreLimited() {
        Catalog catalog = Catalog.INITIAL;
        for (int i = 1; i < CatalogLimits.MAX_TYPES; i++) catalog = catalog.create(Bytes.utf8("t" + i), PROPS);
        Change create = new Change.CreateType(Bytes.utf8("more"), PROPS);
        CatalogLimits.check(create, catalog, List.of());

        Catalog past = catalog.create(Bytes.utf8("more"), PROPS);
        assertThatThrownBy(() -> CatalogLimits.check(create, past, List.of()))
                .hasMessageContaining("4096 bucket types");
    }

    @Test
    void bucketsWithPropertiesAreLimited() {
        Catalog catalog = Catalog.INITIAL;
        for (int i = 0; i < CatalogLimits.MAX_BUCKETS; i++) {
            Bytes type = Bytes.utf8("t" + i % 20);
            if (catalog.active(type) == null)
                catalog = catalog.create(type, PROPS).activate(type);
            catalog = catalog.setBucket(new BucketId(type, Bytes.utf8("b" + i)), PROPS);
        }
        CatalogLimits.check(SET_BUCKET, catalog, List.of());

        Catalog past = catalog.setBucket(BucketId.of("default", "b"), PROPS);
        assertThatThrownBy(() -> CatalogLimits.check(SET_BUCKET, past, List.of()))
                .hasMessageContaining("100000 buckets");
    }

    @Test
    void aFullLogStopsChangesOfPropertiesButNotOfMembers() {
        List<Bytes> log = Collections.nCopies(CatalogLimits.MAX_LOG_MIB + 1, Bytes.wrap(new byte[1 << 20]));
        assertThatThrownBy(() -> CatalogLimits.check(SET_BUCKET, Catalog.INITIAL, log))
                .hasMessageContaining("128 MiB");
        CatalogLimits.check(new Change.Commit(), Catalog.INITIAL, log);
    }
}
