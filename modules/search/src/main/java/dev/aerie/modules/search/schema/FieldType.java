package dev.aerie.modules.search.schema;

import dev.aerie.modules.hnsw.Metric;
import dev.aerie.modules.hnsw.VectorSpace;
import dev.aerie.modules.search.geometry.CoordinateSystem;
import org.jspecify.annotations.Nullable;

/** The type of a field, with its parameters. */
public sealed interface FieldType {
    /** Full text. {@code weight} multiplies the frequency of its terms. */
    record Text(double weight, boolean isPhonetic) implements FieldType {}

    /**
     * Exact strings. A value is split at {@code separator}, unless that is {@link #NO_SEPARATOR}.
     */
    record Tag(byte separator) implements FieldType {
        public static final byte NO_SEPARATOR = 0;
    }

    record Numeric() implements FieldType {}

    record Geo() implements FieldType {}

    record GeoShape(CoordinateSystem system) implements FieldType {}

    /** Vectors in an HNSW graph, or in a flat index if {@code graph} is null. */
    record Vector(VectorSpace space, @Nullable Hnsw graph) implements FieldType {
        /** Returns the metric's name in FT.CREATE. */
        public String getMetricName() {
            return space.metric() == Metric.INNER_PRODUCT ? "IP" : space.metric().name();
        }
    }

    /** The parameters of an HNSW graph. */
    record Hnsw(int m, int efConstruction, int efRuntime, double epsilon) {}

    /** Returns the type's name in FT.CREATE. */
    default String getName() {
        return switch (this) {
            case Text _ -> "TEXT";
            case Tag _ -> "TAG";
            case Numeric _ -> "NUMERIC";
            case Geo _ -> "GEO";
            case GeoShape _ -> "GEOSHAPE";
            case Vector _ -> "VECTOR";
        };
    }
}
