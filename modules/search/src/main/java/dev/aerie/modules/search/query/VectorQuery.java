package dev.aerie.modules.search.query;

import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What KNN and VECTOR_RANGE share.
 *
 * @param parameterName the parameter that has given {@code vector}
 * @param attributes the search's options as they were given, such as EF_RUNTIME
 * @param distanceName the property that gets each match's distance, if any
 */
public record VectorQuery(
        Field field,
        Bytes vector,
        Bytes parameterName,
        List<Attribute> attributes,
        @Nullable Bytes distanceName) {
    /** A name and a value. */
    public record Attribute(Bytes name, Bytes value) {}

    /** Returns this query with one more attribute. YIELD_DISTANCE_AS sets {@link #distanceName}. */
    public VectorQuery with(Attribute attribute) {
        boolean isDistanceName = attribute.name().is("YIELD_DISTANCE_AS");
        if (isDistanceName && distanceName != null) {
            throw SearchError.PARAM_DUP.create(
                    "Distance field was specified twice for vector query: %s and %s"
                            .formatted(distanceName.toLatin1(), attribute.value().toLatin1()));
        }
        if (find(attribute.name().toLatin1().toUpperCase(Locale.ROOT)) != null) {
            throw SearchError.PARAM_DUP.create(
                    "Parameter was specified twice (Error parsing vector similarity parameters)");
        }
        if (!isDistanceName
                && Stream.of(
                                "EF_RUNTIME",
                                "EPSILON",
                                "HYBRID_POLICY",
                                "BATCH_SIZE",
                                "SHARD_K_RATIO")
                        .noneMatch(attribute.name()::is)) {
            throw SearchError.OPTION_INVALID.create(
                    "Invalid option %.128s (Error parsing vector similarity parameters)"
                            .formatted(attribute.name().toLatin1()));
        }
        return isDistanceName
                ? new VectorQuery(field, vector, parameterName, attributes, attribute.value())
                : new VectorQuery(
                        field,
                        vector,
                        parameterName,
                        Stream.concat(attributes.stream(), Stream.of(attribute)).toList(),
                        distanceName);
    }

    /** Returns {@link #distanceName}, or else the name under which KNN yields a distance. */
    public Bytes getKnnDistanceName() {
        return distanceName != null
                ? distanceName
                : Bytes.ofLatin1("__" + field.name().toLatin1() + "_score");
    }

    /** Returns the value of the attribute with the upper-case {@code name}, or null. */
    public @Nullable Bytes find(String name) {
        for (Attribute attribute : attributes) {
            if (attribute.name().is(name)) {
                return attribute.value();
            }
        }
        return null;
    }
}
