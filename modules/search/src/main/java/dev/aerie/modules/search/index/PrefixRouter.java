package dev.aerie.modules.search.index;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Finds the indexes of a key with one lookup for each distinct length of a prefix. */
final class PrefixRouter {
    private final Map<Bytes, List<SearchIndex>> indexesByPrefix = new HashMap<>();
    private final BytesView keyPrefix = new BytesView();

    /** Bit {@code n} is set if an index has, or had, a prefix of {@code n} bytes. */
    private final BitSet prefixLengths = new BitSet();

    void add(SearchIndex index) {
        for (Bytes prefix : findShortestPrefixes(index)) {
            indexesByPrefix.computeIfAbsent(prefix, _ -> new ArrayList<>()).add(index);
            prefixLengths.set(prefix.length());
        }
    }

    void remove(SearchIndex index) {
        for (Bytes prefix : findShortestPrefixes(index)) {
            indexesByPrefix.computeIfPresent(
                    prefix,
                    (_, indexes) -> indexes.remove(index) && indexes.isEmpty() ? null : indexes);
        }
        if (indexesByPrefix.isEmpty()) {
            clear();
        }
    }

    void clear() {
        indexesByPrefix.clear();
        prefixLengths.clear();
    }

    /** Passes {@code value} to each index that covers its key. */
    void updateIndexes(Value value) {
        for (int length = prefixLengths.nextSetBit(0);
                length >= 0 && length <= value.key().length();
                length = prefixLengths.nextSetBit(length + 1)) {
            List<SearchIndex> indexes =
                    indexesByPrefix.getOrDefault(
                            keyPrefix.wrap(value.key().array(), value.key().offset(), length),
                            List.of());
            for (int i = 0; i < indexes.size(); i++) {
                indexes.get(i).update(value);
            }
        }
    }

    /** Leaves out each prefix that starts with another, so that no key reaches an index twice. */
    private static List<Bytes> findShortestPrefixes(SearchIndex index) {
        List<Bytes> shortest = new ArrayList<>();
        for (Bytes prefix : new TreeSet<>(index.getDefinition().rule().prefixes())) {
            if (shortest.isEmpty()
                    || !prefix.toLatin1().startsWith(shortest.getLast().toLatin1())) {
                shortest.add(prefix);
            }
        }
        return shortest;
    }
}
