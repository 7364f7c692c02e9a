package dev.aerie.redis.server;

import static dev.aerie.redis.server.AerieClient.requireSuccess;

import dev.aerie.redis.api.host.Result;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Converts a reply to a Java value. A reply of another shape throws, and so does a nil unless the
 * type is {@link #optional}.
 *
 * @param <T> the type of the value
 */
@FunctionalInterface
public interface ResultType<T> {
    /** A string in UTF-8, a status, or the digits of an integer. */
    ResultType<String> TEXT = result -> requireSuccess(result).asText();

    ResultType<byte[]> BYTES = result -> requireSuccess(result).asBytes().toArray();

    ResultType<Long> LONG = result -> requireSuccess(result).asLong();

    /** A number such as a score, which may be {@code inf} or {@code -inf}. */
    ResultType<Double> DOUBLE =
            result -> Double.valueOf(TEXT.convert(result).replace("inf", "Infinity"));

    /** False for the integer 0 and for nil, as SISMEMBER and SET with NX reply. */
    ResultType<Boolean> BOOLEAN =
            result -> !requireSuccess(result).isNil() && !result.equals(new Result.Int(0));

    T convert(Result result);

    /** Returns the type of a reply that is either nil or of this type. */
    default ResultType<Optional<T>> optional() {
        return result -> result.isNil() ? Optional.empty() : Optional.of(convert(result));
    }

    static <E> ResultType<List<E>> listOf(ResultType<E> elementType) {
        return result ->
                requireSuccess(result).asList().stream().map(elementType::convert).toList();
    }

    static <E> ResultType<Set<E>> setOf(ResultType<E> elementType) {
        return result ->
                Collections.unmodifiableSet(
                        new LinkedHashSet<>(listOf(elementType).convert(result)));
    }

    /** Returns the type of an array of alternating keys and values. The map keeps their order. */
    static <K, V> ResultType<Map<K, V>> mapOf(ResultType<K> keyType, ResultType<V> valueType) {
        return result -> {
            List<Result> items = requireSuccess(result).asList();
            if (items.size() % 2 != 0) {
                throw new IllegalStateException(
                        "Expected keys and values, got " + items.size() + " items");
            }
            var map = new LinkedHashMap<K, V>();
            for (int i = 0; i < items.size(); i += 2) {
                map.put(keyType.convert(items.get(i)), valueType.convert(items.get(i + 1)));
            }
            return Collections.unmodifiableMap(map);
        };
    }
}
