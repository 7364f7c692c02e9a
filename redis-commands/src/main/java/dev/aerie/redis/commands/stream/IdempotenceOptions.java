package dev.aerie.redis.commands.stream;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The IDMP or IDMPAUTO option of XADD. One instance is reused across calls. */
final class IdempotenceOptions {
    static final String SYNTAX = "[IDMPAUTO producer-id|IDMP (producer-id idempotent-id)]";

    private final HashStream128 stream = Hashing.xxh3_128().hashStream();
    private final ByteBuffer digest =
            ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final Bytes digestBytes = new BytesView().wrap(digest.array(), 0, digest.capacity());

    /** The index of the keyword, or 0 if the option is absent. */
    private int keywordIndex;

    private boolean isAutomatic;

    void clear() {
        keywordIndex = 0;
    }

    boolean isPresent() {
        return keywordIndex != 0;
    }

    /**
     * Parses the option at {@code index}, and returns the index after it, or {@code index} if there
     * is none.
     */
    int parseOption(Args args, int index) {
        boolean isAutoKeyword = index + 1 < args.count() && args.is(index, "IDMPAUTO");
        if (!isAutoKeyword && !(index + 2 < args.count() && args.is(index, "IDMP"))) {
            return index;
        }
        if (isPresent()) {
            throw Errors.of("syntax error, IDMP/IDMPAUTO specified multiple times");
        }
        if (args.arg(index + 1).length() == 0) {
            throw Errors.of(
                    "syntax error, "
                            + (isAutoKeyword ? "IDMPAUTO" : "IDMP")
                            + " requires a non-empty producer ID");
        }
        if (!isAutoKeyword && args.arg(index + 2).length() == 0) {
            throw Errors.of("syntax error, IDMP requires a non-empty idempotent ID");
        }
        keywordIndex = index;
        isAutomatic = isAutoKeyword;
        return getEndIndex();
    }

    Bytes getProducer(Args args) {
        return args.arg(keywordIndex + 1);
    }

    /** Returns the idempotent ID of the entry whose fields start at {@code firstField}. */
    Bytes computeIid(Args args, int firstField) {
        return isAutomatic ? hashFields(args, firstField) : args.arg(keywordIndex + 2);
    }

    Effect addArguments(Args args, Effect effect) {
        return isPresent() ? effect.add(args, keywordIndex, getEndIndex()) : effect;
    }

    private int getEndIndex() {
        return keywordIndex + (isAutomatic ? 2 : 3);
    }

    /**
     * The hash does not depend on the order of the pairs. It is saved in RDB files and recomputed
     * by replicas, so it must equal that of Redis.
     */
    private Bytes hashFields(Args args, int firstField) {
        long lowSum = 0;
        long highSum = 0;
        long lowXor = 0;
        long highXor = 0;
        for (int i = firstField; i < args.count(); i += 2) {
            HashValue128 hash = hashPair(args.arg(i), args.arg(i + 1));
            lowSum += hash.getLeastSignificantBits();
            highSum += hash.getMostSignificantBits();
            lowXor ^= hash.getLeastSignificantBits();
            highXor ^= hash.getMostSignificantBits();
        }
        digest.putLong(0, lowSum ^ Long.rotateLeft(highXor, 1))
                .putLong(Long.BYTES, highSum ^ Long.rotateLeft(lowXor, 1));
        return digestBytes;
    }

    private HashValue128 hashPair(Bytes field, Bytes value) {
        return stream.reset()
                .putBytes(field.array(), field.offset(), field.length())
                .putLong(field.length())
                .putBytes(value.array(), value.offset(), value.length())
                .get();
    }
}
