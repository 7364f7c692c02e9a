package dev.aerie.redis.commands.bitmap;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;

/** A big-endian integer of 1 to 64 bits at any offset of a bitmap. */
record Bitfield(boolean signed, int bits, long offset) {
    /**
     * Parses a type such as {@code u8}, and after it an offset such as {@code 16} or {@code #2}.
     */
    static Bitfield parse(Args args, int index, Db db) {
        Bytes type = args.arg(index);
        boolean signed = startsWith(type, 'i');
        long bits = signed || startsWith(type, 'u') ? Longs.parse(type.slice(1, type.length())) : 0;
        if (bits < 1 || bits > (signed ? Long.SIZE : Long.SIZE - 1)) {
            throw Errors.of(
                    "Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.");
        }
        Bytes offsetText = args.arg(index + 1);
        long offset =
                startsWith(offsetText, '#')
                        ? BitmapKeys.parseOffset(
                                offsetText.slice(1, offsetText.length()), (int) bits, db)
                        : BitmapKeys.parseOffset(offsetText, 1, db);
        return new Bitfield(signed, (int) bits, offset);
    }

    private static boolean startsWith(Bytes text, char symbol) {
        return !text.isEmpty() && text.byteAt(0) == symbol;
    }

    long maxValue() {
        return (1L << (signed ? bits - 1 : bits)) - 1;
    }

    long minValue() {
        return signed ? -maxValue() - 1 : 0;
    }

    /**
     * Truncates {@code number} to the field's width, with sign extension if the field is signed.
     */
    long wrap(long number) {
        int unusedBits = Long.SIZE - bits;
        return signed ? number << unusedBits >> unusedBits : number << unusedBits >>> unusedBits;
    }

    /** Returns the minimum length of a bitmap that contains the field. */
    long getEndByteOffset() {
        return (offset + bits + Byte.SIZE - 1) >>> 3;
    }
}
