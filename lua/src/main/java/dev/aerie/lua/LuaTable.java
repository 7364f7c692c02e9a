package dev.aerie.lua;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A Lua table. All accesses are raw: they invoke no metamethods.
 *
 * <p>The array part holds the keys 1 to n, for the largest power of two n that keeps it more than
 * half full, as in Ierusalimschy et al., "The Implementation of Lua 5.0". Scripts can observe that
 * rule in the length of a table with holes.
 */
public final class LuaTable extends HashPart {
    public static final String READ_ONLY_MESSAGE = "Attempt to modify a readonly table";

    /** The cursor that {@link #next} returns after the last field. */
    public static final int END = -1;

    private @Nullable Object[] array;

    /** Slots from this index are nil. Lower slots are non-nil unless {@code hasHoles} is set. */
    private int arrayUsedLength;

    private boolean hasHoles;
    private boolean hasNumbersInHash;
    private boolean frozen;
    private @Nullable LuaTable metatable;

    public LuaTable() {
        this(0, 0);
    }

    /** Creates a table with initial capacities for the array part and the hash part. */
    public LuaTable(int items, int hashCapacity) {
        super(hashCapacity);
        array = items == 0 ? Values.NONE : new Object[items];
    }

    /** Creates a sequence that uses {@code items} as its array part, without copying. */
    public static LuaTable ofList(@Nullable Object[] items) {
        var table = new LuaTable();
        table.array = items;
        for (int slot = 0; slot < items.length; slot++) {
            table.setInArray(slot, items[slot]);
        }
        return table;
    }

    /** Creates a table with the single field {@code name}. */
    public static LuaTable of(String name, @Nullable Object value) {
        var table = new LuaTable(0, 1);
        table.set(name, value);
        return table;
    }

    public @Nullable LuaTable getMetatable() {
        return metatable;
    }

    public void setMetatable(@Nullable LuaTable table) {
        checkWritable();
        metatable = table;
    }

    /**
     * Makes this table permanently read-only, recursively including its metatable and table values.
     */
    public LuaTable freeze() {
        if (!frozen) {
            frozen = true;
            for (int cursor = next(0); cursor != END; cursor = next(cursor)) {
                if (getValueAt(cursor) instanceof LuaTable nested) {
                    nested.freeze();
                }
            }
            if (metatable != null) {
                metatable.freeze();
            }
        }
        return this;
    }

    public boolean isFrozen() {
        return frozen;
    }

    public @Nullable Object get(@Nullable Object key) {
        if (key instanceof Double number) {
            return get(number.doubleValue());
        }
        return key == null ? null : getValueOrNil(findEntry(key));
    }

    public @Nullable Object get(String name) {
        return getValueOrNil(findStringEntry(name));
    }

    public @Nullable Object get(double key) {
        int position = (int) key;
        return position == key && isInArray(position) ? array[position - 1] : getOutsideArray(key);
    }

    public @Nullable Object get(int position) {
        return isInArray(position) ? array[position - 1] : getOutsideArray(position);
    }

    private @Nullable Object getOutsideArray(double key) {
        return hasNumbersInHash ? getValueOrNil(findEntry(normalizeKey(key))) : null;
    }

    private @Nullable Object getValueOrNil(int entry) {
        return entry < 0 ? null : getEntryValue(entry);
    }

    private boolean isInArray(int position) {
        return position > 0 && position <= array.length;
    }

    /** Maps negative zero to zero, since they are the same key. */
    private static Double normalizeKey(double key) {
        return key + 0.0;
    }

    /**
     * Returns the error message for an invalid {@code key} (nil or NaN), or null if it is valid.
     */
    public static @Nullable String getKeyError(@Nullable Object key) {
        if (key == null) {
            return "table index is nil";
        }
        return key instanceof Double number && number.isNaN() ? "table index is NaN" : null;
    }

    public void set(@Nullable Object key, @Nullable Object value) {
        checkWritable();
        if (key instanceof Double number) {
            set(number.doubleValue(), value);
        } else if (key == null) {
            throw LuaError.of(getKeyError(null));
        } else {
            putEntry(findEntry(key), key, value);
        }
    }

    public void set(String name, @Nullable Object value) {
        checkWritable();
        putEntry(findStringEntry(name), name, value);
    }

    /**
     * Sets a field even if the table is frozen. Compiled code may have constant-folded a previous
     * value that was a builtin, a number or a frozen table.
     */
    public void setIgnoringReadOnly(String name, Object value) {
        putEntry(findStringEntry(name), name, value);
    }

    public void set(double key, @Nullable Object value) {
        checkWritable();
        int position = (int) key;
        if (position == key && isInArray(position)) {
            setInArray(position - 1, value);
        } else {
            setOutsideArray(key, value);
        }
    }

    /**
     * Stores {@code values} in the array part from key {@code position}, as a table constructor
     * does.
     */
    public void setList(int position, @Nullable Object[] values) {
        if (position - 1 + values.length > array.length) {
            resize(position - 1 + values.length);
        }
        for (int i = 0; i < values.length; i++) {
            setInArray(position - 1 + i, values[i]);
        }
    }

    /** Stores {@code value} at {@code length() + 1}. */
    public void append(@Nullable Object value) {
        set(length() + 1, value);
    }

    private void checkWritable() {
        if (frozen) {
            throw LuaError.of(READ_ONLY_MESSAGE);
        }
    }

    private void putEntry(int entry, Object key, @Nullable Object value) {
        if (entry >= 0) {
            setEntryValue(entry, value);
        } else if (value != null) {
            addEntry(key, value);
        }
    }

    private void setInArray(int slot, @Nullable Object value) {
        array[slot] = value;
        if (value == null) {
            hasHoles |= slot < arrayUsedLength - 1;
            if (slot == arrayUsedLength - 1) {
                arrayUsedLength = slot;
            }
        } else if (slot >= arrayUsedLength) {
            hasHoles |= slot > arrayUsedLength;
            arrayUsedLength = slot + 1;
        }
    }

    private void setOutsideArray(double key, @Nullable Object value) {
        if (Double.isNaN(key)) {
            throw LuaError.of(getKeyError(key));
        }
        int entry = hasNumbersInHash ? findEntry(normalizeKey(key)) : -1;
        if (entry >= 0) {
            setEntryValue(entry, value);
            return;
        }
        if (value == null) {
            return;
        }
        int position = (int) key;
        if (position == key && position > 0) {
            if (position == arrayUsedLength + 1 && !hasHoles && !hasNumbersInHash) {
                array =
                        Arrays.copyOf(
                                array, Math.max(1, Integer.highestOneBit(arrayUsedLength) << 1));
            } else if (Integer.bitCount(getEntryCount()) <= 1) {
                resize(computeArrayLength(position));
            }
            if (isInArray(position)) {
                setInArray(position - 1, value);
                return;
            }
        }
        hasNumbersInHash = true;
        addEntry(normalizeKey(key), value);
    }

    private int computeArrayLength(int newPosition) {
        var counts = new int[Integer.SIZE]; // counts[i]: keys in (2^(i-1), 2^i]
        counts[computeCeilLog2(newPosition)]++;
        for (int i = 0, from = 0; from < arrayUsedLength; from = 1 << i++) {
            int to = Math.min(arrayUsedLength, 1 << i);
            counts[i] += hasHoles ? countValues(from, to) : to - from;
        }
        for (int entry = 0; entry < getEntryCount(); entry++) {
            int position = getIntegerKey(entry);
            if (position > 0) {
                counts[computeCeilLog2(position)]++;
            }
        }
        int arrayLength = 0;
        for (int i = 0, total = 0; i < Integer.SIZE - 1; i++) {
            total += counts[i];
            if (total > (1 << i) / 2) {
                arrayLength = 1 << i;
            }
        }
        return arrayLength;
    }

    private static int computeCeilLog2(int position) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(position - 1);
    }

    private int countValues(int from, int to) {
        int count = 0;
        for (int slot = from; slot < to; slot++) {
            count += array[slot] == null ? 0 : 1;
        }
        return count;
    }

    /**
     * Returns the key of {@code entry} if it is an integer with a non-nil value, and otherwise 0.
     */
    private int getIntegerKey(int entry) {
        return getEntryValue(entry) != null
                        && getEntryKey(entry) instanceof Double key
                        && key.intValue() == key
                ? key.intValue()
                : 0;
    }

    /** Resizes the array part to {@code length}, and migrates keys between it and the hash part. */
    private void resize(int length) {
        @Nullable Object[] oldArray = array;
        if (length == oldArray.length) {
            return;
        }
        array = Arrays.copyOf(oldArray, length);
        for (int slot = length; slot < arrayUsedLength; slot++) {
            Object value = oldArray[slot];
            if (value != null) {
                hasNumbersInHash = true;
                addEntry(normalizeKey(slot + 1), value);
            }
        }
        arrayUsedLength = Math.min(arrayUsedLength, length);
        if (hasNumbersInHash && length > oldArray.length) {
            migrateKeysToArray();
        }
        while (arrayUsedLength > 0 && array[arrayUsedLength - 1] == null) {
            arrayUsedLength--;
        }
        hasHoles = hasHoles && countValues(0, arrayUsedLength) < arrayUsedLength;
    }

    private void migrateKeysToArray() {
        hasNumbersInHash = false;
        for (int entry = 0; entry < getEntryCount(); entry++) {
            int position = getIntegerKey(entry);
            if (isInArray(position)) {
                setInArray(position - 1, getEntryValue(entry));
                setEntryValue(entry, null);
            }
            hasNumbersInHash |=
                    getEntryValue(entry) != null && getEntryKey(entry) instanceof Double;
        }
        rehash();
    }

    /**
     * Returns a border, as {@code #} does: an n such that t[n] is non-nil (or n is 0) and t[n + 1]
     * is nil.
     */
    public int length() {
        return !hasHoles && (arrayUsedLength < array.length || !hasNumbersInHash)
                ? arrayUsedLength
                : findBorder();
    }

    private int findBorder() {
        long nonNilIndex = 0;
        long nilIndex = array.length;
        if (nilIndex == 0 || array[array.length - 1] != null) {
            nonNilIndex = nilIndex++;
            while (nilIndex < Integer.MAX_VALUE && get((int) nilIndex) != null) {
                nonNilIndex = nilIndex;
                nilIndex = Math.min(2 * nilIndex, Integer.MAX_VALUE);
            }
        }
        while (nilIndex - nonNilIndex > 1) {
            long middle = (nonNilIndex + nilIndex) / 2;
            if (get((int) middle) == null) {
                nilIndex = middle;
            } else {
                nonNilIndex = middle;
            }
        }
        return (int) nonNilIndex;
    }

    /** Returns the number of fields, in linear time. */
    public int countFields() {
        int count = 0;
        for (int cursor = next(0); cursor != END; cursor = next(cursor)) {
            count++;
        }
        return count;
    }

    /**
     * Returns the cursor of the field after {@code cursor}, or {@link #END}. A traversal starts at
     * 0.
     */
    public int next(int cursor) {
        for (int slot = cursor; slot < arrayUsedLength; slot++) {
            if (array[slot] != null) {
                return slot + 1;
            }
        }
        for (int entry = Math.max(0, cursor - array.length); entry < getEntryCount(); entry++) {
            if (getEntryValue(entry) != null) {
                return array.length + entry + 1;
            }
        }
        return END;
    }

    public Object getKeyAt(int cursor) {
        return cursor <= array.length
                ? (Object) (double) cursor
                : getEntryKey(cursor - array.length - 1);
    }

    public @Nullable Object getValueAt(int cursor) {
        return cursor <= array.length
                ? array[cursor - 1]
                : getEntryValue(cursor - array.length - 1);
    }

    /** Returns the cursor of {@code key}, which a traversal must have returned, or 0 for nil. */
    public int findCursor(@Nullable Object key) {
        if (key == null) {
            return 0;
        }
        if (key instanceof Double number
                && number.intValue() == number
                && isInArray(number.intValue())) {
            return number.intValue();
        }
        int entry = findEntry(key instanceof Double number ? normalizeKey(number) : key);
        if (entry < 0) {
            throw LuaError.of("invalid key to 'next'");
        }
        return array.length + entry + 1;
    }
}
