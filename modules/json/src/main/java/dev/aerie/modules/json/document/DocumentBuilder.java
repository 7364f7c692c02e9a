package dev.aerie.modules.json.document;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the values that a parser reports, in document order; an object's names are reported as
 * strings. What outgrows an inline value goes to blocks at once, so the heap holds a few kilobytes
 * for each open container however large the document is. An instance is reusable.
 */
public final class DocumentBuilder {
    /** A container with this many values is made external, since inline ones are scanned. */
    private static final int MAX_INLINE_VALUES = 256;

    private static final int NO_DIRECTORY = Blocks.ROOT;

    /** An open container, or the top level. */
    private static final class Frame {
        int contentOffset;
        boolean isObject;
        int directory;

        /** How many values are in the buffer. */
        int pendingCount;

        int spillBytes;
        int spillCount;

        /** A Bloom filter of the names so far. */
        long nameBits;

        boolean hasRepeatedName;
        boolean hasOnlyNumbers;
    }

    private final Supplier<MutableBlocks> blocksSupplier;
    private final Buffer out = new Buffer();
    private final BytesView view = new BytesView();
    private final List<Frame> frames = new ArrayList<>();
    private Frame frame = new Frame();
    private int depth;
    private int maxDepth;
    private int depthLimit;
    private @Nullable Blocks usedBlocks;
    private @Nullable FloatType floatType;

    /** {@code blocksSupplier} is called only when a value does not fit inline. */
    public DocumentBuilder(Supplier<MutableBlocks> blocksSupplier) {
        this.blocksSupplier = blocksSupplier;
        frames.add(frame);
        frame.spillBytes = Integer.MAX_VALUE;
        frame.spillCount = Integer.MAX_VALUE;
    }

    /**
     * Discards all that has been built.
     *
     * @param floatType the precision of the elements of number arrays, or null to keep them exact
     */
    public void reset(int depthLimit, @Nullable FloatType floatType) {
        this.depthLimit = depthLimit;
        this.floatType = floatType;
        out.clear();
        view.wrapFrom(Bytes.EMPTY, 0);
        frame = frames.getFirst();
        frame.pendingCount = 0;
        depth = 0;
        maxDepth = 0;
        usedBlocks = null;
    }

    /** Returns the number of open containers. */
    public int getDepth() {
        return depth;
    }

    /** Returns the deepest nesting since the last reset. */
    public int getMaxDepth() {
        return maxDepth;
    }

    public boolean isInObject() {
        return frame.isObject;
    }

    public boolean expectsName() {
        return frame.isObject && (frame.pendingCount & 1) == 0;
    }

    /**
     * Returns the encoding of the top-level values. That of a single value is a document's root
     * block.
     */
    public Bytes getEncoding() {
        return out;
    }

    /** Returns the first top-level value, which is valid until the next reset. */
    public Node getValue() {
        return new Node(usedBlocks, out.array(), 0);
    }

    /** Returns all top-level values. */
    public List<Node> getValues() {
        List<Node> values = new ArrayList<>();
        for (int offset = 0; offset < out.length(); offset = Encoding.getEnd(out.array(), offset)) {
            values.add(new Node(usedBlocks, out.array(), offset));
        }
        return values;
    }

    private MutableBlocks getBlocks() {
        MutableBlocks blocks = blocksSupplier.get();
        usedBlocks = blocks;
        return blocks;
    }

    public void addNull() {
        out.append(Encoding.NULL);
        finishNonNumber();
    }

    public void addBoolean(boolean value) {
        out.append(value ? Encoding.TRUE : Encoding.FALSE);
        finishNonNumber();
    }

    public void addInteger(long number) {
        int offset = out.length();
        Encoding.appendInteger(out, number);
        finishNumber(offset);
    }

    public void addUnsigned(long number) {
        if (number >= 0) {
            addInteger(number);
        } else {
            int offset = out.length();
            Encoding.appendWord(out, Encoding.UNSIGNED, number);
            finishNumber(offset);
        }
    }

    /** Adds a number without trailing zeros for which {@link Decimal#isStorable} holds. */
    public void addDecimal(long significand, int exponent) {
        int offset = out.length();
        Encoding.appendDecimal(out, significand, exponent);
        finishNumber(offset);
    }

    /** Adds a finite {@code number} as its 64 bits. */
    public void addDouble(double number) {
        int offset = out.length();
        Encoding.appendWord(out, Encoding.DOUBLE, Double.doubleToRawLongBits(number));
        finishNumber(offset);
    }

    /** Adds a finite {@code number}, as a decimal if that is shorter. */
    public void addShortestDouble(double number) {
        int offset = out.length();
        Encoding.appendShortestDouble(out, number);
        finishNumber(offset);
    }

    private void finishNumber(int offset) {
        if (floatType != null && frame.hasOnlyNumbers) {
            double rounded = floatType.round(Encoding.getDouble(out.array(), offset));
            if (!Double.isFinite(rounded)) {
                throw new CommandException("value out of range for " + floatType.getNameInErrors());
            }
            out.setLength(offset);
            Encoding.appendShortestDouble(out, rounded);
        }
        finishValue();
    }

    /** Adds a string or name of valid UTF-8. */
    public void addString(Bytes string) {
        addString(string.array(), string.offset(), string.length(), Strings.isPlain(string));
    }

    /** As {@link #addString(Bytes)}, where it is known whether JSON text needs no escape for it. */
    public void addString(byte[] bytes, int offset, int length, boolean isPlain) {
        if (expectsName() && frame.directory == NO_DIRECTORY) {
            checkForRepeatedName(bytes, offset, length);
        }
        if (length <= Encoding.MAX_INLINE_BYTES) {
            Encoding.appendString(out, bytes, offset, length, isPlain, expectsName());
        } else {
            Strings.encode(getBlocks(), view.wrap(bytes, offset, length), expectsName(), out);
        }
        finishNonNumber();
    }

    private void checkForRepeatedName(byte[] bytes, int offset, int length) {
        int last = offset + length - 1;
        int hash =
                length < 2
                        ? length
                        : (length
                                        + (bytes[offset] << 8)
                                        + (bytes[last - 1] << 16)
                                        + (bytes[last] << 24))
                                * 0x9E3779B1;
        long bits = (1L << (hash >>> 26)) | (1L << (hash >>> 20));
        if ((frame.nameBits & bits) == bits) {
            frame.hasRepeatedName |=
                    Encoding.findMember(
                                    usedBlocks,
                                    out.array(),
                                    frame.contentOffset,
                                    out.length(),
                                    view.wrap(bytes, offset, length))
                            >= 0;
        }
        frame.nameBits |= bits;
    }

    /** Opens a container, or returns false if that would exceed the depth limit. */
    public boolean tryBeginContainer(boolean isObject) {
        if (depth == depthLimit) {
            return false;
        }
        maxDepth = Math.max(maxDepth, ++depth);
        if (depth == frames.size()) {
            frames.add(new Frame());
        }
        out.reserve(Encoding.HEADER_BYTES);
        out.setLength(out.length() + Encoding.HEADER_BYTES);
        frame = frames.get(depth);
        frame.contentOffset = out.length();
        frame.isObject = isObject;
        frame.directory = NO_DIRECTORY;
        frame.pendingCount = 0;
        frame.spillBytes = Encoding.MAX_INLINE_BYTES + 1;
        frame.spillCount = MAX_INLINE_VALUES;
        frame.nameBits = 0;
        frame.hasRepeatedName = false;
        frame.hasOnlyNumbers = !isObject;
        return true;
    }

    public void endContainer() {
        int header = frame.contentOffset - Encoding.HEADER_BYTES;
        int contentBytes = out.length() - frame.contentOffset;
        // Repeated names are rare, so only the code for external objects resolves them.
        if (frame.directory == NO_DIRECTORY
                && contentBytes <= Encoding.MAX_INLINE_BYTES
                && !frame.hasRepeatedName) {
            Encoding.putHeader(
                    out.array(),
                    header,
                    frame.isObject ? Encoding.OBJECT : Encoding.ARRAY,
                    contentBytes);
        } else {
            spill();
            out.setLength(header);
            ExternalValues.finishContainer(getBlocks(), frame.directory, frame.isObject, out);
        }
        frame = frames.get(--depth);
        finishNonNumber();
    }

    private void finishNonNumber() {
        frame.hasOnlyNumbers = false;
        finishValue();
    }

    private void finishValue() {
        int count = ++frame.pendingCount;
        if ((out.length() - frame.contentOffset >= frame.spillBytes || count >= frame.spillCount)
                && (count & 1) == 0) {
            spill();
        }
    }

    /** Moves the pending values of the current container to leaves. */
    private void spill() {
        MutableBlocks blocks = getBlocks();
        int pendingBytes = out.length() - frame.contentOffset;
        if (frame.directory == NO_DIRECTORY) {
            frame.directory = Directory.create(blocks);
            frame.spillBytes = Leaves.TARGET_BYTES;
            frame.spillCount = Leaves.TARGET_VALUES;
            Leaves.append(blocks, frame.directory, out.array(), frame.contentOffset, out.length());
        } else if (pendingBytes > 0) {
            Directory.appendLeaf(
                    blocks,
                    frame.directory,
                    view.wrap(out.array(), frame.contentOffset, pendingBytes),
                    frame.pendingCount);
        }
        out.setLength(frame.contentOffset);
        frame.pendingCount = 0;
    }
}
