package dev.aerie.redis.commands.bitmap;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.BitScanner;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.BitmapValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;

/**
 * Gives the bitmap commands one view of a string and of a compressed bitmap, and chooses between
 * the two for a write. Replicas and the AOF get that choice as a command of its own.
 */
final class BitmapKeys {
    /** The event of a write to a string. */
    static final KeyEvent SETBIT = KeyEvent.string("setbit");

    private static final KeyEvent COMPRESSED_SETBIT = new KeyEvent(KeyEvent.Group.BITMAP, "setbit");

    private static final KeyEvent TYPE_CHANGED =
            new KeyEvent(KeyEvent.Group.TYPE_CHANGED, "type_changed");

    private final Setting<Boolean> compressesByDefault;
    private final BitScanner scanner = new BitScanner();
    private final StringBits stringBits = new StringBits(scanner);

    BitmapKeys(Settings settings) {
        compressesByDefault =
                Setting.ofBoolean("bitmap-default-roaring", false)
                        .summary(
                                "Whether bitmap writes create compressed bitmaps, and convert strings to them.")
                        .declareIn(settings);
    }

    /** Parses an offset in units of {@code unitBits} bits, and returns it in bits. */
    static long parseOffset(Bytes text, int unitBits, Db db) {
        long units = Longs.parse(text);
        long offset = units * unitBits;
        if (units < 0
                || Math.multiplyHigh(units, unitBits) != 0
                || offset >>> 3 >= db.maxBitmapBytes()) {
            throw Errors.of("bit offset is not an integer or out of range");
        }
        return offset;
    }

    /** Returns the bits of {@code value}, valid until the next call, or rejects its type. */
    BitSequence getBits(Value value) {
        return value.type() == Type.BITMAP
                ? value.as(Type.BITMAP)
                : stringBits.wrap(value.as(Type.STRING));
    }

    /** As {@link #getBits}, but valid while {@code value} is open. */
    BitSequence createBits(Value value) {
        return value.type() == Type.BITMAP
                ? value.as(Type.BITMAP)
                : new StringBits(scanner).wrap(value.as(Type.STRING));
    }

    boolean shouldCompress(Call call) {
        return compressesByDefault.get() && call.isAuthoritative();
    }

    /** Opens the call's first key for {@link #prepareWrite}, which checks its type. */
    static BitmapValue openForWrite(Call call, Db db) {
        return db.forOverwrite(call.arg(1), Type.BITMAP);
    }

    /** As {@link #getBits}, after converting a string or a missing key if the setting says so. */
    BitSequence prepareWrite(Call call, BitmapValue value) {
        if (shouldCompress(call) && value.type() != Type.BITMAP) {
            convert(value);
            call.propagate("BITCONVERT").add(call.arg(1));
            call.propagate(call.command().name()).add(call, 1, call.count());
        }
        return getBits(value);
    }

    /** Makes {@code value} a compressed bitmap, unless it is one. */
    static void convert(BitmapValue value) {
        boolean isString = value.type() == Type.STRING;
        value.convertString();
        if (isString) {
            value.announce(TYPE_CHANGED);
        }
    }

    /**
     * Publishes the event of a write that has changed {@code value}. A string's is the declared
     * one.
     */
    static void announceWrite(Value value) {
        if (value.type() == Type.BITMAP) {
            value.announce(COMPRESSED_SETBIT);
        }
    }
}
