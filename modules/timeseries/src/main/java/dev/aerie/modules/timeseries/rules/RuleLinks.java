package dev.aerie.modules.timeseries.rules;

import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.storage.Series.Section;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The references between the two series of a compaction rule. The source's {@link Rule} names the
 * destination's key, and the destination names the source's key. A rule is in force only while both
 * do, so deleting, expiring, evicting or overwriting either key needs no update of the other.
 */
public final class RuleLinks {
    /** A source key follows one marker byte, since the key itself can be empty. */
    private static final int MARKER_BYTES = 1;

    private RuleLinks() {}

    public static @Nullable Bytes getSourceKey(Blocks destination) {
        int length = Series.getLength(destination, Section.SOURCE_KEY) - MARKER_BYTES;
        return length < 0
                ? null
                : Bytes.copyOf(destination.slice(Blocks.ROOT, getKeyOffset(destination), length));
    }

    public static boolean hasSourceKey(Blocks destination, Bytes key) {
        int length = Series.getLength(destination, Section.SOURCE_KEY) - MARKER_BYTES;
        return length >= 0
                && destination.compare(Blocks.ROOT, getKeyOffset(destination), length, key) == 0;
    }

    private static int getKeyOffset(Blocks destination) {
        return Series.getOffset(destination, Section.SOURCE_KEY) + MARKER_BYTES;
    }

    public static boolean isValidSourceKey(Bytes key) {
        return key.length() <= Series.MAX_SECTION_BYTES - MARKER_BYTES;
    }

    public static void setSourceKey(MutableBlocks destination, @Nullable Bytes key) {
        Series.spliceSection(
                destination,
                Section.SOURCE_KEY,
                0,
                Series.getLength(destination, Section.SOURCE_KEY),
                key == null ? 0 : MARKER_BYTES + key.length());
        if (key != null) {
            destination.putBytes(Blocks.ROOT, getKeyOffset(destination), key);
        }
    }

    public static void removeAll(MutableBlocks series) {
        setSourceKey(series, null);
        Series.spliceSection(series, Section.RULES, 0, Series.getLength(series, Section.RULES), 0);
    }

    /**
     * Makes the partners of a renamed {@code series} refer to {@code newKey}. References that were
     * not in force are removed, so that the new name cannot revive them.
     */
    public static void followRename(
            MutableBlocks series,
            Bytes oldKey,
            Bytes newKey,
            Function<Bytes, @Nullable MutableBlocks> openKey) {
        var rule = new Rule();
        Bytes sourceKey = getSourceKey(series);
        if (sourceKey != null) {
            MutableBlocks source = sourceKey.equals(newKey) ? null : openKey.apply(sourceKey);
            if (source != null && rule.find(source, oldKey) && Rule.canAdd(source, newKey)) {
                if (rule.find(source, newKey)) { // the rule of the key that has been overwritten
                    rule.remove(source);
                }
                rule.find(source, oldKey);
                rule.setDestinationKey(source, newKey);
            } else {
                setSourceKey(series, null);
            }
        }
        for (rule.rewind(); rule.next(series); ) {
            Bytes destinationKey = rule.getDestinationKey(series);
            MutableBlocks destination =
                    destinationKey.equals(newKey) ? null : openKey.apply(destinationKey);
            if (destination != null
                    && hasSourceKey(destination, oldKey)
                    && isValidSourceKey(newKey)) {
                setSourceKey(destination, newKey);
            } else {
                rule.remove(series);
            }
        }
    }
}
