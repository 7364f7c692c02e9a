package dev.aerie.redis.core.command;

import dev.aerie.redis.api.bytes.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds commands by name, in any letter case, without allocating. Most names fit in a long, which
 * is put in lower case all at once and is then both the hash and the comparison.
 */
final class NameTable {
    private static final VarHandle WORD =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int NONE = -1;
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;

    private record Slot(long firstWord, int length, String upperCaseName, CommandEntry entry) {}

    private final Map<String, CommandEntry> byName = new TreeMap<>();
    private @Nullable Slot[] slots = new Slot[1];

    // The last short name that was asked for, as it was typed. Commands tend to come in runs.
    private long lastWord;
    private long lastFinalWord;
    private int lastLength = NONE;
    private @Nullable CommandEntry lastFound;

    Collection<CommandEntry> values() {
        return byName.values();
    }

    @Nullable CommandEntry get(String name) {
        return byName.get(name.toLowerCase(Locale.ROOT));
    }

    void put(String name, CommandEntry entry) {
        if (byName.putIfAbsent(name.toLowerCase(Locale.ROOT), entry) != null) {
            throw new IllegalArgumentException("There is a command named '" + name + "' already");
        }
        if (byName.size() * 4 > slots.length) {
            rebuildSlots();
        } else {
            insertSlot(name, entry);
        }
    }

    void removeEntry(CommandEntry entry) {
        byName.values().remove(entry);
        rebuildSlots();
    }

    void remove(String name) {
        byName.remove(name.toLowerCase(Locale.ROOT));
        rebuildSlots();
    }

    @Nullable CommandEntry find(Bytes name) {
        long word = readFirstWord(name);
        int length = name.length();
        long finalWord =
                length <= Long.BYTES
                        ? 0
                        : (long) WORD.get(name.array(), name.offset() + length - Long.BYTES);
        if (word != lastWord || length != lastLength || finalWord != lastFinalWord) {
            lastFound = probeSlots(name, toLowerCase(word));
            lastWord = word;
            lastFinalWord = finalWord;
            lastLength = length <= 2 * Long.BYTES ? length : NONE;
        }
        return lastFound;
    }

    private @Nullable CommandEntry probeSlots(Bytes name, long word) {
        for (int i = getStartIndex(word); ; i = (i + 1) & (slots.length - 1)) {
            Slot slot = slots[i];
            if (slot == null) {
                return null;
            }
            if (slot.firstWord == word
                    && slot.length == name.length()
                    && (slot.length <= Long.BYTES || name.is(slot.upperCaseName))) {
                return slot.entry;
            }
        }
    }

    private void rebuildSlots() {
        lastLength = NONE;
        slots = new Slot[Integer.highestOneBit(byName.size() * 8 + 1)];
        byName.forEach(this::insertSlot);
    }

    private void insertSlot(String name, CommandEntry entry) {
        lastLength = NONE;
        Bytes bytes = Bytes.of(name);
        long word = toLowerCase(readFirstWord(bytes));
        int i = getStartIndex(word);
        while (slots[i] != null) {
            i = (i + 1) & (slots.length - 1);
        }
        slots[i] = new Slot(word, bytes.length(), name.toUpperCase(Locale.ROOT), entry);
    }

    private int getStartIndex(long word) {
        return (int) ((word * 0x9e37_79b9_7f4a_7c15L) >>> 40) & (slots.length - 1);
    }

    private static long readFirstWord(Bytes name) {
        int length = Math.min(name.length(), Long.BYTES);
        long word = 0;
        if (length > 0 && name.offset() + Long.BYTES <= name.array().length) {
            word =
                    (long) WORD.get(name.array(), name.offset())
                            & (-1L >>> (Long.SIZE - Byte.SIZE * length));
        } else {
            for (int i = 0; i < length; i++) {
                word |= Byte.toUnsignedLong(name.byteAt(i)) << (Byte.SIZE * i);
            }
        }
        return word;
    }

    private static long toLowerCase(long word) {
        long ascii = word & (0x7f * EACH_BYTE);
        long capitals =
                (ascii + (0x80 - 'A') * EACH_BYTE)
                        & ~(ascii + (0x7f - 'Z') * EACH_BYTE)
                        & ~word
                        & (EACH_BYTE << 7);
        return word | (capitals >>> 2);
    }
}
