package dev.aerie.redis.commands.sort;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.value.ListValue;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.IndexRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies the elements of a collection to the heap, sorts them and applies LIMIT. */
final class Sorter {
    private record NumericItem(Bytes element, double weight) {}

    private record TextItem(Bytes element, @Nullable Bytes weight) {}

    /** Ties are broken by the elements, so that the result does not depend on the encoding. */
    private static final Comparator<NumericItem> NUMERIC =
            Comparator.comparingDouble(NumericItem::weight).thenComparing(NumericItem::element);

    private static final Comparator<TextItem> TEXTUAL =
            Comparator.comparing(
                    TextItem::weight, Comparator.nullsFirst(Comparator.naturalOrder()));

    /** The heap overhead of a copy, or of the record that pairs it with its weight. */
    private static final int HEAP_BYTES_PER_OBJECT = 56;

    /** The size of an element's slots in the sort arrays. */
    private static final int SORT_BYTES_PER_ELEMENT = 24;

    private final Db db;
    private final SortOptions options;

    Sorter(Db db, SortOptions options) {
        this.db = db;
        this.options = options;
    }

    /**
     * Reads the key and returns the selected elements.
     *
     * @param isScripted whether the result must be deterministic, like a stored result
     */
    List<Bytes> selectElements(Bytes key, boolean isScripted) {
        List<Bytes> elements;
        try (var source = db.forRead(key, Type.ANY)) {
            if (source.type() == Type.SET) {
                SetValue set = source.as(Type.SET);
                if (options.destination() != null) {
                    set.removeExpired(); // replicas repeat the command, and ignore expiration
                }
                elements = copyMembers(set);
                if (options.destination() != null || (isScripted && options.skipsSorting())) {
                    // The iteration order of a set differs between servers.
                    elements.sort(applyDirection(Comparator.<Bytes>naturalOrder()));
                }
            } else if (source.type() == Type.SORTED_SET) {
                elements = copyMembers(source.as(Type.SORTED_SET));
            } else {
                elements = copyElements(source.as(Type.LIST));
            }
            if (options.skipsSorting() && source.type() != Type.SET) {
                return options.descending() ? elements.reversed() : elements;
            }
        }
        IndexRange limitRange = options.getLimitRange(elements.size());
        return sortElements(elements)
                .subList((int) limitRange.first(), (int) limitRange.last() + 1);
    }

    /**
     * Returns the range to read from a list or sorted set: all of it, unless sorting is disabled.
     */
    private IndexRange getRangeToRead(long size) {
        if (!options.skipsSorting()) {
            return new IndexRange(0, size);
        }
        IndexRange limitRange = options.getLimitRange(size);
        return options.descending()
                ? new IndexRange(size - 1 - limitRange.last(), limitRange.count())
                : limitRange;
    }

    private List<Bytes> copyElements(ListValue list) {
        var elements = new ArrayList<Bytes>();
        IndexRange range = getRangeToRead(list.size());
        for (var cursor = list.range(range.first(), range.count()); cursor.next(); ) {
            elements.add(copyBytes(cursor.element()));
        }
        return elements;
    }

    private List<Bytes> copyMembers(SortedSetValue set) {
        var members = new ArrayList<Bytes>();
        IndexRange range = getRangeToRead(set.size());
        for (var cursor = set.ascending(range.first(), range.last() + 1); cursor.next(); ) {
            members.add(copyBytes(cursor.member()));
        }
        return members;
    }

    private List<Bytes> copyMembers(SetValue set) {
        var members = new ArrayList<Bytes>();
        for (var cursor = set.members(); cursor.next(); ) {
            members.add(copyBytes(cursor.member()));
        }
        return members;
    }

    private Bytes copyBytes(ByteSource source) {
        db.reserveMemory((long) source.length() + HEAP_BYTES_PER_OBJECT);
        return Bytes.copyOf(source);
    }

    private List<Bytes> sortElements(List<Bytes> elements) {
        if (options.skipsSorting()) {
            return elements;
        }
        db.reserveMemory((long) elements.size() * SORT_BYTES_PER_ELEMENT);
        return options.alpha()
                ? elements.stream()
                        .map(this::toTextItem)
                        .sorted(applyDirection(TEXTUAL))
                        .map(TextItem::element)
                        .toList()
                : elements.stream()
                        .map(this::toNumericItem)
                        .sorted(applyDirection(NUMERIC))
                        .map(NumericItem::element)
                        .toList();
    }

    private <T> Comparator<T> applyDirection(Comparator<T> ascending) {
        return options.descending() ? ascending.reversed() : ascending;
    }

    private TextItem toTextItem(Bytes element) {
        Bytes weight = lookUpWeight(element);
        return new TextItem(
                element, weight == null || weight == element ? weight : copyBytes(weight));
    }

    private NumericItem toNumericItem(Bytes element) {
        Bytes weight = lookUpWeight(element);
        double number = weight == null ? 0 : Doubles.parse(weight);
        if (Double.isNaN(number)) {
            throw Errors.of("One or more scores can't be converted into double");
        }
        return new NumericItem(element, number + 0.0); // the sum makes -0 equal to 0
    }

    private @Nullable Bytes lookUpWeight(Bytes element) {
        db.reserveMemory(HEAP_BYTES_PER_OBJECT);
        KeyPattern byPattern = options.byPattern();
        return byPattern == null ? element : byPattern.lookUp(db, element);
    }
}
