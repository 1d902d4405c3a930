package dev.rondel.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BucketPropsTest {
    private static final BucketProps UNTYPED = BucketProps.ofDefaultType(PropOverrides.NONE);

    /** Reads "name=value name=value". */
    private static PropOverrides props(String text) {
        return PropOverrides.of(Stream.of(text.split(" "))
                .filter(pair -> !pair.isEmpty())
                .map(pair -> pair.split("="))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }

    private static BucketProps type(String text) {
        PropRules.checkNewType(props(text));
        return BucketProps.ofType(props(text));
    }

    @Test
    void defaultsAreRiaks() {
        assertThat(UNTYPED.toMap())
                .containsAllEntriesOf(Map.of("n_val", 3, "r", "quorum", "pw", 0, "allow_mult", false))
                .containsEntry("chash_keyfun", Map.of("mod", "riak_core_util", "fun", "chash_std_keyfun"))
                .doesNotContainKeys("datatype", "hll_precision", "shards");
        assertThat(type("").toMap()).containsEntry("allow_mult", true).containsEntry("dvv_enabled", true);
        assertThat(type("datatype=hll").toMap()).containsEntry("hll_precision", 14);
    }

    @Test
    void aBucketOverridesItsTypeAndInheritsTheRest() {
        BucketProps bucket = type("n_val=5 r=all w=2").with(props("w=one"));
        assertThat(Stream.of(bucket.r(), bucket.w(), bucket.dw(), bucket.pr()).map(q -> q.resolve(bucket.nVal())))
                .containsExactly(5, 1, 3, 0);
    }

    @Test
    void writesAreDroppedOnlyWhenThatIsAskedFor() {
        assertThat(UNTYPED.siblingRule()).isEqualTo(SiblingRule.OVERWRITE_IF_BLIND);
        assertThat(UNTYPED.with(props("n_val=2")).siblingRule()).isEqualTo(SiblingRule.OVERWRITE_IF_BLIND);
        assertThat(UNTYPED.with(props("allow_mult=true")).siblingRule()).isEqualTo(SiblingRule.KEEP);
        assertThat(UNTYPED.with(props("allow_mult=false")).siblingRule()).isEqualTo(SiblingRule.LAST_WRITE_WINS);
        assertThat(UNTYPED.with(props("last_write_wins=true")).siblingRule()).isEqualTo(SiblingRule.LAST_WRITE_WINS);
        assertThat(type("").siblingRule()).isEqualTo(SiblingRule.KEEP);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "write_once=true r=2 pw=all sync_on_write=one",
                "datatype=counter composition=embedded",
                "datatype=hll hll_precision=16",
                "datatype=map placement=hashed shards=256",
                "last_write_wins=true dvv_enabled=false"
            })
    void whatIsShownIsAcceptedBackAndSurvivesEncoding(String text) {
        BucketProps before = type(text);
        Map<String, Object> reply = before.toMap();
        reply.putAll(Map.of("name", "b", "active", true, "claimant", "a@b", "has_precommit", true, "search", false));
        PropOverrides change = PropOverrides.of(reply);
        PropRules.checkChange(before, change);
        assertThat(before.with(change).toMap()).isEqualTo(before.toMap());

        Encoder out = new Encoder();
        change.encode(out);
        assertThat(PropOverrides.decode(new Decoder(out.toBytes()))).isEqualTo(change);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nval=3                          | nval is not a property; did you mean n_val?
            Allow_Multi=true                | did you mean allow_mult?
            colour=red                      | colour is not a property; use n_val, r, w,
            n_val=2.5                       | n_val cannot be '2.5': use a whole number from 1 to 255
            timeout=4294967297              | timeout cannot be '4294967297'
            r=most                          | use one, quorum, all or a whole number of at least 1
            datatype=list                   | use counter, set, gset, hll or map
            datatype=set allow_mult=false   | allow_mult must be true with a datatype
            datatype=set write_once=true    | write_once must be false with a datatype
            datatype=hll hll_precision=17   | from 4 to 16
            hll_precision=10                | hll_precision needs datatype hll
            last_write_wins=true            | dvv_enabled
            composition=reference           | composition needs a datatype
            datatype=hll placement=hashed   | placement needs datatype set, gset or map
            datatype=set shards=4           | shards needs placement hashed
            datatype=set placement=hashed composition=embedded | composition must be auto or reference
            datatype=set immutable=true     | immutable must be false with a datatype
            consistent=true immutable=true  | immutable must be false in a transactional type
            history=1h                      | history needs transactional true
            transactional=true history=1    | use 10 or more seconds
            consistent=true write_once=true | write_once must be false in a transactional type
            transactional=true datatype=set placement=hashed | placement must be colocated
            search_index=people             | search is not supported
            precommit=validate              | commit hooks are not supported
            """)
    void aWrongTypeIsRefusedWithWhatIsAllowed(String text, String message) {
        assertThatThrownBy(() -> type(text))
                .isInstanceOf(InvalidPropsException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            datatype=set                  | datatype=map     | datatype can only be set when
            n_val=3                       | write_once=true  | write_once can only be set when
            datatype=set                  | placement=hashed | placement can only be set when
            datatype=set placement=hashed | shards=8         | shards can only be set when
            n_val=3                       | consistent=true  | consistent can only be set when
            immutable=true                | immutable=false  | immutable can only be set when
            transactional=true            | transactional=false | transactional can only be set when
            transactional=true history=2h | history=7201     | history can only be set when
            consistent=true               | n_val=5          | n_val is fixed at 3
            datatype=set                  | allow_mult=false | allow_mult must be true
            datatype=hll hll_precision=10 | hll_precision=11 | can only fall; it is 10
            """)
    void aForbiddenChangeIsRefused(String created, String change, String message) {
        BucketProps current = type(created);
        assertThatThrownBy(() -> PropRules.checkChange(current, props(change))).hasMessageContaining(message);
    }

    @Test
    void aBucketsPrecisionFallsWithItsTypes() {
        BucketProps type = type("datatype=hll hll_precision=8");
        assertThat(type.with(props("hll_precision=12")).hllPrecision()).isEqualTo(8);
    }

    @Test
    void refusalsHaveRiaksTerms() {
        assertThatThrownBy(() -> props("n_val=0 allow_mult=maybe r=0 dw=0"))
                .isInstanceOfSatisfying(
                        InvalidPropsException.class,
                        e -> assertThat(e.riakMessage())
                                .isEqualTo("Invalid bucket properties: "
                                        + "[{allow_mult,not_boolean},{n_val,not_integer},{r,not_valid_quorum}]"));
    }

    @Test
    void aRefusalIsShortWhateverWasSent() {
        Map<String, Object> sent = new HashMap<>();
        for (int i = 0; i < 1000; i++) sent.put("x\n".repeat(1000) + i, null);
        assertThatThrownBy(() -> PropOverrides.of(sent))
                .satisfies(e -> assertThat(e.getMessage()).hasLineCount(10).hasSizeLessThan(5000));
    }
}
