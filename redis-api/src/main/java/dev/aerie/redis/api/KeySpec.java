package dev.aerie.redis.api;

import dev.aerie.redis.api.bytes.Longs;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The position of one group of keys in a command's arguments: a Redis key specification. */
public record KeySpec(Start start, Extent extent, Set<KeyFlag> flags) implements KeyFinder {
    /** The index of the first key: Redis's {@code begin_search}. */
    public sealed interface Start {}

    /** The keys from the start on: Redis's {@code find_keys}. */
    public sealed interface Extent {}

    public record AtIndex(int index) implements Start {}

    /**
     * After {@code keyword}, searched from {@code searchFrom}, or backwards if that is negative.
     */
    public record AfterKeyword(String keyword, int searchFrom) implements Start {}

    /**
     * Up to {@code last}, which counts from the start or, if negative, from the end. A {@code
     * limit} of 2 takes only the first half of the remaining arguments.
     */
    public record Range(int last, int step, int limit) implements Extent {}

    /** A count at the start, followed by that many keys. */
    public record Counted() implements Extent {}

    /** A count at the start, followed by that many pairs of a key and a value. */
    public record CountedPairs() implements Extent {}

    /** Only the command's {@link KeyFinder} can locate the keys. */
    public record Unknown() implements Start, Extent {}

    public static KeySpec of(Start start, Extent extent, KeyFlag... flags) {
        Set<KeyFlag> ordered = EnumSet.noneOf(KeyFlag.class);
        ordered.addAll(List.of(flags));
        return new KeySpec(start, extent, Collections.unmodifiableSet(ordered));
    }

    @Override
    public boolean findKeys(Args args, Found found) {
        int first = findFirstIndex(args);
        if (first == 0) {
            return true;
        }
        int count = args.count();
        return switch (extent) {
            case Range(int last, int step, int limit) -> {
                int end = limit > 0 ? first + (count - first) / limit : count;
                yield reportKeys(first, last >= 0 ? first + last : end + last, step, count, found);
            }
            case Counted() -> reportCountedKeys(args, first, 1, found);
            case CountedPairs() -> reportCountedKeys(args, first, 2, found);
            case Unknown() -> true;
        };
    }

    private boolean reportCountedKeys(Args args, int countIndex, int step, Found found) {
        int count = args.count();
        long keyCount = countIndex < count ? Longs.parse(args.arg(countIndex)) : -1;
        return keyCount >= 0
                && keyCount <= (count - countIndex - 1) / step
                && reportKeys(
                        countIndex + 1, countIndex + (int) keyCount * step, step, count, found);
    }

    /** Zero if the group is absent. */
    private int findFirstIndex(Args args) {
        return switch (start) {
            case AtIndex(int index) -> index;
            case AfterKeyword(String keyword, int from) -> {
                int direction = from < 0 ? -1 : 1;
                for (int i = from < 0 ? args.count() + from : from;
                        i > 0 && i < args.count() - 1;
                        i += direction) {
                    if (args.is(i, keyword)) {
                        yield i + 1;
                    }
                }
                yield 0;
            }
            case Unknown() -> 0;
        };
    }

    private boolean reportKeys(int first, int last, int step, int count, Found found) {
        if (last >= count) {
            return false;
        }
        for (int i = first; i <= last; i += step) {
            found.key(i, flags);
        }
        return true;
    }
}
