package dev.aerie.modules.search.index;

import java.util.BitSet;

/**
 * The payload of a text term's posting: its weighted frequency in the document, and a mask of the
 * fields in which it occurs. All fields from the twelfth on share the mask's last bit.
 */
public final class TextPosting {
    private static final int FREQUENCY_BITS = 20;
    private static final int MAX_FREQUENCY = (1 << FREQUENCY_BITS) - 1;

    /** The number of the first field that has no bit of its own. */
    public static final int FIRST_SHARED_FIELD = Integer.SIZE - FREQUENCY_BITS - 1;

    /** The payload of a term that occurs once, outside of text fields. */
    static final int SINGLE_OCCURRENCE = 1;

    private TextPosting() {}

    public static int getFrequency(int payload) {
        return payload & MAX_FREQUENCY;
    }

    /** Returns the payload's bit for the text field of {@code fieldNumber}. */
    public static int getFieldBit(int fieldNumber) {
        return 1 << (FREQUENCY_BITS + Math.min(fieldNumber, FIRST_SHARED_FIELD));
    }

    /** Returns the payload's bits for the numbered {@code fields}. */
    public static int getFieldBits(BitSet fields) {
        return fields.stream()
                .map(TextPosting::getFieldBit)
                .reduce(0, (first, second) -> first | second);
    }

    /** Returns {@code payload} with one more occurrence, which counts {@code frequency} times. */
    static int addOccurrence(int payload, int fieldNumber, int frequency) {
        int sum = (int) Math.min((long) getFrequency(payload) + frequency, MAX_FREQUENCY);
        return (payload & ~MAX_FREQUENCY) | getFieldBit(fieldNumber) | sum;
    }
}
