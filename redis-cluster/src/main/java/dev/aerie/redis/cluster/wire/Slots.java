package dev.aerie.redis.cluster.wire;

import dev.aerie.redis.store.key.HashSlots;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An immutable set of hash slots, which nodes and messages can share. */
public final class Slots {
    public static final Slots NONE = new Slots(new BitSet());

    /** The slots from the first to the last, both included. */
    public record Range(int first, int last) {
        @Override
        public String toString() {
            return first == last ? Integer.toString(first) : first + "-" + last;
        }
    }

    private static final Pattern RANGE = Pattern.compile("(\\d{1,5})-(\\d{1,5})");

    private final BitSet bits;
    private final int size;

    private Slots(BitSet bits) {
        this.bits = bits;
        size = bits.cardinality();
    }

    public static Slots of(BitSet slots) {
        return new Slots((BitSet) slots.clone());
    }

    public static Slots of(int slot) {
        return range(slot, slot);
    }

    public static Slots range(int first, int last) {
        var bits = new BitSet();
        bits.set(first, last + 1);
        return new Slots(bits);
    }

    /**
     * Parses what {@link #format} returns for at least one slot, or returns null if it is invalid.
     */
    public static @Nullable Slots parse(String text, char separator) {
        var bits = new BitSet();
        for (String range : text.split(String.valueOf(separator), -1)) {
            Matcher bounds = RANGE.matcher(range);
            if (!bounds.matches()) {
                return null;
            }
            int first = Integer.parseInt(bounds.group(1));
            int last = Integer.parseInt(bounds.group(2));
            if (first > last || last >= HashSlots.COUNT) {
                return null;
            }
            bits.set(first, last + 1);
        }
        return new Slots(bits);
    }

    /** Returns the ranges, each as {@code first-last}, joined by {@code separator}. */
    public String format(char separator) {
        return ranges().stream()
                .map(range -> range.first + "-" + range.last)
                .collect(Collectors.joining(String.valueOf(separator)));
    }

    /** Returns the first and the last slot of each range, as the arguments of a command. */
    public List<String> toArguments() {
        return ranges().stream()
                .flatMap(range -> Stream.of(range.first, range.last))
                .map(String::valueOf)
                .toList();
    }

    public int size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public boolean contains(int slot) {
        return bits.get(slot);
    }

    public boolean intersects(Slots other) {
        return bits.intersects(other.bits);
    }

    public Slots plus(Slots other) {
        BitSet sum = toBitSet();
        sum.or(other.bits);
        return new Slots(sum);
    }

    public Slots minus(Slots other) {
        if (!intersects(other)) {
            return this;
        }
        BitSet rest = toBitSet();
        rest.andNot(other.bits);
        return new Slots(rest);
    }

    public Slots filter(IntPredicate test) {
        var kept = new BitSet();
        stream().filter(test).forEach(kept::set);
        return new Slots(kept);
    }

    public IntStream stream() {
        return bits.stream();
    }

    public List<Range> ranges() {
        List<Range> ranges = new ArrayList<>();
        for (int first = bits.nextSetBit(0);
                first >= 0;
                first = bits.nextSetBit(ranges.getLast().last() + 1)) {
            ranges.add(new Range(first, bits.nextClearBit(first) - 1));
        }
        return ranges;
    }

    public BitSet toBitSet() {
        return (BitSet) bits.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Slots slots && bits.equals(slots.bits);
    }

    @Override
    public int hashCode() {
        return bits.hashCode();
    }

    @Override
    public String toString() {
        return ranges().toString();
    }
}
