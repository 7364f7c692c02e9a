package dev.aerie.modules.search.schema;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.Set;

/**
 * One field of a schema.
 *
 * @param name what queries call it
 * @param path the hash field or JSONPath that holds its value
 */
public record Field(Bytes name, Bytes path, FieldType type, Set<FieldOption> options) {
    public Field {
        options = Set.copyOf(options);
    }

    public boolean has(FieldOption option) {
        return options.contains(option);
    }
}
