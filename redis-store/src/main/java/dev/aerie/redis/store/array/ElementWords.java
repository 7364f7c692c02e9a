package dev.aerie.redis.store.array;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.store.chunk.ChunkTree;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Encodes array elements as tagged 64-bit words. Only a string of more than 7 bytes that is not a
 * plain decimal number needs a block, and the word holds its length, so the block has no header.
 *
 * <pre>
 * no element:   0
 * integer:      value (62 bits) | 01
 * decimal:      unscaled value (57) | scale (5) | 10
 * short string: bytes (56) | unused (3) | length (3) | 11
 * block:        address (48) | length (14), or 0 if the block starts with it (4 bytes) | 00
 * </pre>
 */
final class ElementWords {
    static final long EMPTY = 0;

    private static final int TAG_BITS = 2;
    private static final int TAG_MASK = 3;
    private static final int BLOCK = 0;
    private static final int INTEGER = 1;
    private static final int DECIMAL = 2;
    private static final int SHORT_STRING = 3;

    private static final int UNSCALED_SHIFT = 7;
    private static final int ADDRESS_SHIFT = 16;
    private static final int MAX_SHORT_BYTES = 7;
    private static final int MAX_WORD_LENGTH = (1 << (ADDRESS_SHIFT - TAG_BITS)) - 1;
    private static final int MAX_NUMBER_BYTES = 32;
    private static final long INTEGER_LIMIT = 1L << 61;
    private static final long UNSCALED_LIMIT = 1L << 56;
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final Memory memory;
    private final Allocator allocator;
    private final ChunkTree trees;

    ElementWords(StoreContext context, ChunkTree trees) {
        memory = context.memory();
        allocator = context.allocator();
        this.trees = trees;
    }

    /** Decodes words. The bytes that it returns are valid until its next call. */
    final class Reader {
        private final byte[] scratch = new byte[MAX_NUMBER_BYTES];
        private final BytesView scratchView = new BytesView();
        private final IntegerText integerText = new IntegerText();
        private final OffHeapBytes stored = new OffHeapBytes(memory);

        ByteSource read(long word) {
            return switch ((int) word & TAG_MASK) {
                case BLOCK -> stored.wrap(getContentAddress(word), getLength(word));
                case SHORT_STRING -> {
                    LONGS.set(scratch, 0, word);
                    yield scratchView.wrap(scratch, 1, (int) word >>> TAG_BITS & MAX_SHORT_BYTES);
                }
                case INTEGER -> integerText.wrap(getUnscaledValue(word));
                default -> formatDecimal(getUnscaledValue(word), getScale(word));
            };
        }

        private ByteSource formatDecimal(long unscaled, int scale) {
            int start = scratch.length;
            long rest = Math.abs(unscaled);
            for (int digitCount = 0; rest != 0 || digitCount <= scale; rest /= 10) {
                scratch[--start] = (byte) ('0' + rest % 10);
                if (++digitCount == scale) {
                    scratch[--start] = '.';
                }
            }
            if (unscaled < 0) {
                scratch[--start] = '-';
            }
            return scratchView.wrap(scratch, start, scratch.length - start);
        }
    }

    /** Returns the word of {@code element}, whose block, if any, belongs to {@code tree}. */
    long encode(long tree, Bytes element) {
        int length = element.length();
        long word = length <= MAX_NUMBER_BYTES ? encodeNumber(element) : EMPTY;
        if (word != EMPTY) {
            return word;
        }
        if (length <= MAX_SHORT_BYTES) {
            for (int i = length - 1; i >= 0; i--) {
                word = (word | (element.byteAt(i) & 0xff)) << Byte.SIZE;
            }
            return word | (long) length << TAG_BITS | SHORT_STRING;
        }
        if (length <= MAX_WORD_LENGTH) {
            word = trees.allocate(tree, length) << ADDRESS_SHIFT | (long) length << TAG_BITS;
        } else {
            long block = trees.allocate(tree, (long) Integer.BYTES + length);
            memory.putInt(block, length);
            word = block << ADDRESS_SHIFT;
        }
        memory.write(getContentAddress(word), element);
        return word;
    }

    /** Returns {@link #EMPTY} unless a {@link Reader} would reproduce {@code text}. */
    private static long encodeNumber(Bytes text) {
        byte[] bytes = text.array();
        int end = text.offset() + text.length();
        boolean isNegative = !text.isEmpty() && bytes[text.offset()] == '-';
        int start = text.offset() + (isNegative ? 1 : 0);
        int point = end;
        long magnitude = 0;
        for (int i = start; i < end; i++) {
            int digit = bytes[i] - '0';
            if (digit >= 0 && digit <= 9 && magnitude < INTEGER_LIMIT / 10) {
                magnitude = magnitude * 10 + digit;
            } else if (bytes[i] == '.' && point == end && i + 1 < end) {
                point = i;
            } else {
                return EMPTY;
            }
        }
        if (point == start
                || (bytes[start] == '0' && point > start + 1)
                || (isNegative && magnitude == 0)) {
            return EMPTY;
        }
        long value = isNegative ? -magnitude : magnitude;
        if (point == end) {
            return value << TAG_BITS | INTEGER;
        }
        long scale = end - point - 1L;
        return magnitude < UNSCALED_LIMIT
                ? value << UNSCALED_SHIFT | scale << TAG_BITS | DECIMAL
                : EMPTY;
    }

    /** As {@link ArrayValue.Cursor#getScale}. */
    static int getScale(long word) {
        return switch ((int) word & TAG_MASK) {
            case INTEGER -> 0;
            case DECIMAL -> (int) word >>> TAG_BITS & ArrayValue.Cursor.MAX_SCALE;
            default -> ArrayValue.Cursor.NOT_A_NUMBER;
        };
    }

    static long getUnscaledValue(long word) {
        return word >> ((word & TAG_MASK) == INTEGER ? TAG_BITS : UNSCALED_SHIFT);
    }

    static boolean hasBlock(long word) {
        return (word & TAG_MASK) == BLOCK && word != EMPTY;
    }

    static boolean isShortString(long word) {
        return (word & TAG_MASK) == SHORT_STRING;
    }

    /** Returns the size of the block of {@code word}, or 0 if it has none. */
    int getBlockBytes(long word) {
        return hasBlock(word) ? getHeaderBytes(word) + getLength(word) : 0;
    }

    /** Returns an equal word whose block, if any, belongs to {@code tree}. */
    long copy(long tree, long word) {
        return hasBlock(word)
                ? withBlock(word, trees.duplicate(tree, getBlock(word), getBlockBytes(word)))
                : word;
    }

    long relocate(long word) {
        return withBlock(word, allocator.relocate(getBlock(word), getBlockBytes(word)));
    }

    void free(long tree, long word) {
        if (hasBlock(word)) {
            trees.free(tree, getBlock(word), getBlockBytes(word));
        }
    }

    static long getBlock(long word) {
        return word >>> ADDRESS_SHIFT;
    }

    private static long withBlock(long word, long block) {
        return block << ADDRESS_SHIFT | (char) word;
    }

    private static int getHeaderBytes(long word) {
        return (char) word == 0 ? Integer.BYTES : 0;
    }

    private static long getContentAddress(long word) {
        return getBlock(word) + getHeaderBytes(word);
    }

    private int getLength(long word) {
        return (char) word == 0 ? memory.getInt(getBlock(word)) : (char) word >>> TAG_BITS;
    }
}
