package dev.aerie.modules.search.schema;

import dev.aerie.modules.hnsw.ElementType;
import dev.aerie.modules.hnsw.Metric;
import dev.aerie.modules.hnsw.VectorSpace;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Parses the algorithm and the parameters of a VECTOR field. */
final class VectorFieldParser {
    private static final int MAX_DIMENSION = 65_536;
    private static final int MAX_M = 512;
    private static final int MAX_EF_CONSTRUCTION = 4_096;
    private static final String UNKNOWN = "Unknown argument";

    private final String algorithm;
    private final ArgumentCursor parameters;
    private @Nullable ElementType elementType;
    private @Nullable Integer dimension;
    private @Nullable Metric metric;
    private int m = 16;
    private int efConstruction = 200;
    private int efRuntime = 10;
    private double epsilon = 0.01;

    private VectorFieldParser(String algorithm, ArgumentCursor parameters) {
        this.algorithm = algorithm;
        this.parameters = parameters;
    }

    static FieldType.Vector parse(ArgumentCursor arguments) {
        String algorithm =
                arguments.nextString("vector similarity algorithm").toUpperCase(Locale.ROOT);
        if (algorithm.equals("SVS-VAMANA")) {
            throw SearchError.OPTION_BAD.create(
                    "The vector algorithm SVS-VAMANA is not supported; use HNSW or FLAT");
        }
        if (!algorithm.equals("FLAT") && !algorithm.equals("HNSW")) {
            throw ArgumentCursor.createError("vector similarity algorithm", UNKNOWN);
        }
        long count =
                arguments.nextLong("vector similarity number of parameters", 0, Integer.MAX_VALUE);
        if (count % 2 != 0) {
            throw SearchError.PARSE_ARGS.create(
                    "Bad number of arguments for vector similarity index: got "
                            + count
                            + " but expected even number as algorithm parameters (should be submitted as named arguments)");
        }
        if (count > arguments.getRemainingCount()) {
            throw ArgumentCursor.createError("vector similarity", "not enough arguments");
        }
        return new VectorFieldParser(algorithm, arguments.nextSlice(algorithm, count))
                .parseParameters();
    }

    private FieldType.Vector parseParameters() {
        while (parameters.hasNext()) {
            parseParameter(parameters.nextBytes(algorithm).toLatin1());
        }
        var space =
                new VectorSpace(
                        require(elementType, "TYPE"),
                        require(dimension, "DIM"),
                        require(metric, "DISTANCE_METRIC"));
        return new FieldType.Vector(
                space, isHnsw() ? new FieldType.Hnsw(m, efConstruction, efRuntime, epsilon) : null);
    }

    private void parseParameter(String name) {
        String keyword = name.toUpperCase(Locale.ROOT);
        String subject = "vector similarity " + algorithm + " index `" + keyword + "`";
        switch (keyword) {
            case "TYPE" -> elementType = parseElementType(subject);
            case "DIM" -> dimension = (int) parameters.nextLong(subject, 1, MAX_DIMENSION);
            case "DISTANCE_METRIC" -> metric = parseMetric(subject);
            // Memory grows by pages, so there is nothing to reserve.
            case "INITIAL_CAP", "BLOCK_SIZE" -> {
                var _ = parameters.nextLong(subject, 0, Long.MAX_VALUE);
            }
            case String _ when !isHnsw() ->
                    throw ArgumentCursor.createError("algorithm FLAT", name);
            default -> parseGraphParameter(name, subject);
        }
    }

    private void parseGraphParameter(String name, String subject) {
        String keyword = name.toUpperCase(Locale.ROOT);
        switch (keyword) {
            case "M" -> m = (int) parameters.nextLong(subject, 2, MAX_M);
            case "EF_CONSTRUCTION" ->
                    efConstruction = (int) parameters.nextLong(subject, 1, MAX_EF_CONSTRUCTION);
            case "EF_RUNTIME" ->
                    efRuntime = (int) parameters.nextLong(subject, 1, Integer.MAX_VALUE);
            case "EPSILON" -> {
                epsilon = parameters.nextDouble(subject);
                if (epsilon < 0 || Double.isInfinite(epsilon)) {
                    throw ArgumentCursor.createError(subject, ArgumentCursor.OUT_OF_RANGE);
                }
            }
            case "COMPRESSION", "TRAINING_THRESHOLD", "RERANK" ->
                    throw SearchError.OPTION_BAD.create(
                            "The HNSW parameter " + keyword + " is not supported");
            default -> throw ArgumentCursor.createError("algorithm HNSW", name);
        }
    }

    private ElementType parseElementType(String subject) {
        String name = parameters.nextString(subject).toUpperCase(Locale.ROOT);
        return switch (name) {
            case "FLOAT32", "FLOAT64", "FLOAT16", "BFLOAT16", "INT8", "UINT8" ->
                    ElementType.valueOf(name);
            default -> throw ArgumentCursor.createError(subject, UNKNOWN);
        };
    }

    private Metric parseMetric(String subject) {
        return switch (parameters.nextString(subject).toUpperCase(Locale.ROOT)) {
            case "L2" -> Metric.L2;
            case "IP" -> Metric.INNER_PRODUCT;
            case "COSINE" -> Metric.COSINE;
            default -> throw ArgumentCursor.createError(subject, UNKNOWN);
        };
    }

    private boolean isHnsw() {
        return algorithm.equals("HNSW");
    }

    private <T> T require(@Nullable T value, String name) {
        if (value == null) {
            throw SearchError.PARSE_ARGS.create(
                    "Missing mandatory parameter: cannot create %s index without specifying %s argument"
                            .formatted(algorithm, name));
        }
        return value;
    }
}
