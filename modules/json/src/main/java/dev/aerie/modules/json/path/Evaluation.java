package dev.aerie.modules.json.path;

import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The limits of one evaluation of a path, and its compiled patterns. Unions, descents and nested
 * filters multiply, so a short path can ask for unbounded work. The limits grow with the document,
 * so that no path that visits each value a few times reaches them.
 */
public final class Evaluation {
    static final long BASE_STEPS = 10_000_000;
    static final int STEPS_PER_BYTE = 32;
    static final long BASE_VALUES = 1_000_000;
    static final int MAX_RECURSION = 800;

    /** The cost of finding a child by its name or index, which scans a page. */
    static final long LOOKUP_STEPS = 4;

    private static final int BYTES_PER_STEP = 16;
    private static final int RESERVATION_BYTES = 256 * 1024;

    /** What a retained match takes on the heap, with its share of a page. */
    private static final int VALUE_BYTES = 64;

    private final LongConsumer memoryReserver;
    private final long maxValueCount;
    private long remainingSteps;
    private long unreservedBytes;
    private int recursionDepth;
    private @Nullable Patterns patterns;

    /**
     * @param documentBytes the size of the stored document
     * @param memoryReserver is charged for the heap that matches take, and may throw
     */
    public Evaluation(long documentBytes, LongConsumer memoryReserver) {
        this.memoryReserver = memoryReserver;
        remainingSteps = BASE_STEPS + STEPS_PER_BYTE * documentBytes;
        maxValueCount = BASE_VALUES + documentBytes;
    }

    /** Counts work against the limit. A step is about that of visiting one value. */
    public void spend(long steps) {
        remainingSteps -= steps;
        if (remainingSteps < 0) {
            throw Errors.of("JSONPath is too complex: its evaluation exceeds the limit of steps");
        }
    }

    void enter() {
        spend(1);
        if (++recursionDepth > MAX_RECURSION) {
            throw Errors.of(
                    "JSONPath is too complex: its evaluation nests deeper than " + MAX_RECURSION);
        }
    }

    void leave() {
        recursionDepth--;
    }

    /** Adds {@code value} to a list of matches or results. */
    <T> void retain(List<T> values, T value) {
        if (values.size() >= maxValueCount) {
            throw Errors.of(
                    "JSONPath is too complex: it matches more than " + maxValueCount + " values");
        }
        reserve(VALUE_BYTES);
        values.add(value);
    }

    void reserve(long bytes) {
        spend(bytes / VALUE_BYTES);
        unreservedBytes += bytes;
        if (unreservedBytes >= RESERVATION_BYTES) {
            memoryReserver.accept(unreservedBytes);
            unreservedBytes = 0;
        }
    }

    @Nullable JsonValue findMember(JsonValue object, Bytes name) {
        spend(LOOKUP_STEPS + name.length() / 64);
        return object.getMember(name);
    }

    Bytes readString(JsonValue string) {
        spend(string.getSize() / BYTES_PER_STEP);
        return string.getString();
    }

    /**
     * Returns whether both are strings, and {@code pattern} matches all or a part of {@code
     * subject}.
     */
    boolean matchesPattern(Operand subject, Operand pattern, boolean isAnchored) {
        JsonValue text = subject.as(Kind.STRING);
        JsonValue regex = pattern.as(Kind.STRING);
        if (text == null || regex == null) {
            return false;
        }
        if (patterns == null) {
            patterns = new Patterns(this::spend);
        }
        return patterns.matches(readString(regex), readString(text), isAnchored);
    }
}
