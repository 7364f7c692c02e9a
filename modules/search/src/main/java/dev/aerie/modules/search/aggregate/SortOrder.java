package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * Orders rows by properties. In both directions, a missing property is last.
 *
 * @param keys from the most significant one
 */
record SortOrder(List<Key> keys) implements Comparator<Row> {
    static final int MAX_KEYS = 8;

    record Key(int slot, boolean isAscending) {}

    /** A key as the command names it. */
    record NamedKey(Bytes name, boolean isAscending) {}

    /** Parses {@code @property [ASC | DESC] ...}, to the end of {@code arguments}. */
    static List<NamedKey> parseKeys(ArgumentCursor arguments) {
        var keys = new ArrayList<NamedKey>();
        while (arguments.hasNext()) {
            Bytes name = arguments.nextBytes("SORTBY");
            if (name.indexOf('@', 0) != 0) {
                throw SearchError.PARSE_ARGS.create(
                        "MISSING ASC or DESC after sort field ("
                                + name.toLatin1()
                                + "). Missing prefix: name requires '@' prefix");
            }
            if (keys.size() == MAX_KEYS) {
                throw SearchError.LIMIT_OVER.create(
                        "Cannot sort by more than " + MAX_KEYS + " fields");
            }
            keys.add(
                    new NamedKey(
                            name.slice(1, name.length()),
                            arguments.accept("ASC") || !arguments.accept("DESC")));
        }
        return keys;
    }

    static SortOrder resolve(List<NamedKey> keys, ToIntFunction<Bytes> slotResolver) {
        return new SortOrder(
                keys.stream()
                        .map(key -> new Key(slotResolver.applyAsInt(key.name()), key.isAscending()))
                        .toList());
    }

    @Override
    public int compare(Row first, Row second) {
        for (Key key : keys) {
            PropertyValue left = first.values[key.slot()];
            PropertyValue right = second.values[key.slot()];
            int order =
                    left == null || right == null
                            ? Boolean.compare(left == null, right == null)
                            : key.isAscending()
                                    ? PropertyValue.compare(left, right)
                                    : PropertyValue.compare(right, left);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
