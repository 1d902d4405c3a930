package dev.rondel.server.admin;

import dev.rondel.config.PropOverrides;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The JSON that admin commands take and give. */
final class Json {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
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
        } catch (JacksonException e) {
            throw new IllegalArgumentException(
                    "the properties are not JSON (%s); %s".formatted(e.getOriginalMessage(), EXAMPLE), e);
        }
        throw new IllegalArgumentException("the properties must be an object named props; " + EXAMPLE);
    }

    static String write(Map<String, ?> fields) {
        return MAPPER.writeValueAsString(fields);
    }
}
