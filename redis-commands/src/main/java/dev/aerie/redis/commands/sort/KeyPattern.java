package dev.aerie.redis.commands.sort;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import org.jspecify.annotations.Nullable;

/**
 * A BY or GET pattern of SORT. The first {@code *} in the key name is replaced by the element, and
 * a later {@code ->field} selects a hash field. The pattern {@code #} is the element itself.
 */
final class KeyPattern {
    static final String SELF = "#";

    private static final String ARROW = "->";

    private final Bytes pattern;
    private final boolean isSelf;
    private final int wildcardIndex;

    /** The end offset of the key name, where {@code ->} starts if there is a field. */
    private final int keyEnd;

    private final BytesBuilder key = new BytesBuilder();
    private final BytesBuilder value = new BytesBuilder();

    KeyPattern(Bytes pattern) {
        this.pattern = pattern;
        String text = pattern.toLatin1();
        isSelf = text.equals(SELF);
        wildcardIndex = text.indexOf('*');
        int arrow = text.indexOf(ARROW, wildcardIndex + 1);
        keyEnd = arrow >= 0 && arrow + ARROW.length() < text.length() ? arrow : text.length();
    }

    /** Whether it names a different key for each element. */
    boolean hasWildcard() {
        return wildcardIndex >= 0;
    }

    /** Whether every key that the pattern forms hashes to the cluster slot of {@code sourceKey}. */
    boolean staysInSlotOf(Bytes sourceKey, Db db) {
        if (!hasWildcard()) {
            return isSelf || db.slotOf(pattern) == db.slotOf(sourceKey);
        }
        int open = pattern.indexOf('{', 0);
        int close = open < 0 ? -1 : pattern.indexOf('}', open);
        return close > open + 1
                && close < wildcardIndex
                && db.slotOf(pattern) == db.slotOf(sourceKey);
    }

    /**
     * Returns the value for {@code element}, valid until the next call, or null if the key is
     * missing or has another type.
     */
    @Nullable Bytes lookUp(Db db, Bytes element) {
        if (!hasWildcard()) {
            return isSelf ? element : null;
        }
        db.reserveMemory(2L * element.length()); // the builder doubles
        key.clear()
                .append(pattern.slice(0, wildcardIndex))
                .append(element)
                .append(pattern.slice(wildcardIndex + 1, keyEnd));
        try {
            return keyEnd == pattern.length() ? readString(db) : readField(db);
        } catch (CommandException _) { // the key holds another type
            return null;
        }
    }

    private @Nullable Bytes readString(Db db) {
        try (var string = db.forRead(key, Type.STRING)) {
            return string.exists() ? copyValue(string, db) : null;
        }
    }

    private @Nullable Bytes readField(Db db) {
        try (var hash = db.forRead(key, Type.HASH)) {
            ByteSource found = hash.get(pattern.slice(keyEnd + ARROW.length(), pattern.length()));
            return found == null ? null : copyValue(found, db);
        }
    }

    private Bytes copyValue(ByteSource source, Db db) {
        db.reserveMemory(source.length());
        return value.clear().append(source);
    }
}
