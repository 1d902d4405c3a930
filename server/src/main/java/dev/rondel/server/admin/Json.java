package dev.rondel.server.admin;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.rondel.config.PropOverrides;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON that admin commands take and give. */
final class Json {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .build();
    private static final String EXAMPLE = "write them as '{\"props\":{\"n_val\":3}}'";

    private Json() {}

    static PropOverrides props(String text) {
        try {
            if (MAPPER.readValue(text, Object.class) instanceof Map<?, ?> body
                    && body.size() == 1
                    && body.get("props") instanceof Map<?, ?> props) {
                Map<String, @Nullable Object> named = new HashMap<>();
                props.forEach((name, value) -> named.put(name.toString(), value));
                return PropOverrides.of(named);
            }
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    "the properties are not JSON (%s); %s".formatted(e.getOriginalMessage(), EXAMPLE), e);
        }
        throw new IllegalArgumentException("the properties must be an object named props; " + EXAMPLE);
    }

    static String write(Map<String, ?> fields) {
        try {
            return MAPPER.writeValueAsString(fields);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
