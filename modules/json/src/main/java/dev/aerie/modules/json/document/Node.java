package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * An {@linkplain Encoding encoded} value in a heap array. What it has of external values is read
 * from its blocks on demand, so it is valid only until those change.
 */
public final class Node implements JsonValue {
    public static final Node NULL = ofTag(Encoding.NULL);
    public static final Node TRUE = ofTag(Encoding.TRUE);
    public static final Node FALSE = ofTag(Encoding.FALSE);
    public static final Node ZERO = ofTag(Encoding.SMALL_INTEGER);
    public static final Node EMPTY_STRING = ofTag(0);
    public static final Node EMPTY_ARRAY = ofTag(Encoding.ARRAY);
    public static final Node EMPTY_OBJECT = ofTag(Encoding.OBJECT);

    /** Null only if the value has no external part. */
    private final @Nullable Blocks blocks;

    private final byte[] bytes;
    private final int offset;

    Node(@Nullable Blocks blocks, byte[] bytes, int offset) {
        this.blocks = blocks;
        this.bytes = bytes;
        this.offset = offset;
    }

    private static Node ofTag(int tag) {
        var bytes = new byte[Encoding.HEADER_BYTES + Buffer.PADDING];
        bytes[0] = (byte) tag;
        return new Node(null, bytes, 0);
    }

    public static Node of(boolean value) {
        return value ? TRUE : FALSE;
    }

    public static Node of(long number) {
        var buffer = new Buffer();
        Encoding.appendInteger(buffer, number);
        return new Node(null, buffer.array(), 0);
    }

    /**
     * Returns the node of an integer from 2^63 on, whose bits are those of a negative {@code
     * number}.
     */
    public static Node ofUnsigned(long number) {
        var buffer = new Buffer();
        Encoding.appendWord(buffer, Encoding.UNSIGNED, number);
        return new Node(null, buffer.array(), 0);
    }

    /** Returns the node of a double. Only a finite one may be stored or printed. */
    public static Node of(double number) {
        var buffer = new Buffer();
        if (Double.isFinite(number)) {
            Encoding.appendShortestDouble(buffer, number);
        } else {
            Encoding.appendWord(buffer, Encoding.DOUBLE, Double.doubleToRawLongBits(number));
        }
        return new Node(null, buffer.array(), 0);
    }

    /** Reads the root of the document in {@code blocks}. */
    public static Node readRoot(Blocks blocks) {
        var page = new Page();
        page.loadRoot(blocks);
        return new Node(blocks, page.array(), 0);
    }

    public @Nullable Blocks getBlocks() {
        return blocks;
    }

    public byte[] getArray() {
        return bytes;
    }

    public int getOffset() {
        return offset;
    }

    private Blocks requireBlocks() {
        return Objects.requireNonNull(blocks);
    }

    private boolean isExternal() {
        return Encoding.isExternal(Encoding.getTag(bytes, offset));
    }

    private boolean isPacked() {
        return Encoding.isPacked(Encoding.getTag(bytes, offset));
    }

    private int getDirectory() {
        return Encoding.getDirectory(bytes, offset);
    }

    private int getContentOffset() {
        return Encoding.getContentOffset(bytes, offset);
    }

    private int getEnd() {
        return Encoding.getEnd(bytes, offset);
    }

    @Override
    public Kind getKind() {
        return Encoding.getKind(bytes, offset);
    }

    @Override
    public boolean getBoolean() {
        return Encoding.getTag(bytes, offset) == Encoding.TRUE;
    }

    @Override
    public long getLong() {
        return Encoding.getLong(bytes, offset);
    }

    @Override
    public double getDouble() {
        return Encoding.getDouble(bytes, offset);
    }

    @Override
    public Bytes getString() {
        if (isPacked()) {
            var string = new Buffer();
            string.setLength(
                    PackedAscii.unpack(
                            bytes, getContentOffset(), getEnd(), string.reserve(getSize()), 0));
            return string;
        }
        return isExternal()
                ? Strings.readExternal(requireBlocks(), getDirectory())
                : Bytes.of(bytes).slice(getContentOffset(), getEnd());
    }

    boolean equalsString(Bytes other) {
        return getSize() == other.length() && getString().equals(other);
    }

    @Override
    public int getSize() {
        Kind kind = getKind();
        int total;
        if (isExternal()) {
            total = Directory.getTotal(requireBlocks(), getDirectory());
        } else if (isPacked()) {
            total = PackedAscii.getLength(bytes, getContentOffset(), getEnd());
        } else {
            total =
                    kind == Kind.STRING
                            ? getEnd() - getContentOffset()
                            : Encoding.countValues(bytes, getContentOffset(), getEnd());
        }
        return kind == Kind.OBJECT ? total / 2 : total;
    }

    @Override
    public @Nullable Node getMember(Bytes name) {
        if (getKind() != Kind.OBJECT) {
            return null;
        }
        if (isExternal()) {
            var page = new Page();
            int found = MemberIndex.find(requireBlocks(), getDirectory(), name, page);
            return found < 0 ? null : new Node(blocks, page.array(), found);
        }
        int found = Encoding.findMember(blocks, bytes, getContentOffset(), getEnd(), name);
        return found < 0 ? null : new Node(blocks, bytes, found);
    }

    @Override
    public Node getElement(int index) {
        if (isExternal()) {
            var page = new Page();
            int found = page.loadValue(requireBlocks(), getDirectory(), index);
            return new Node(blocks, page.array(), found);
        }
        return new Node(
                blocks, bytes, Encoding.skipValues(bytes, getContentOffset(), getEnd(), index));
    }

    @Override
    public NodeChildren iterate(int firstIndex) {
        return new NodeChildren(firstIndex);
    }

    /** Returns the bytes that the value and its blocks hold. */
    public long measure() {
        return blocks == null
                ? getEnd() - offset
                : ExternalValues.measure(blocks, bytes, offset, getEnd());
    }

    /** Returns an equal value that stays valid when the document changes. */
    public JsonValue detach() {
        int end = getEnd();
        if (Encoding.findExternal(bytes, offset, end) == end) {
            var copy = new Buffer();
            copy.append(bytes, offset, end - offset);
            return new Node(null, copy.array(), 0);
        }
        if (getKind() == Kind.STRING) {
            return new HeapValue.HeapString(getString());
        }
        List<JsonValue> elements = new ArrayList<>();
        SequencedMap<Bytes, JsonValue> members = new LinkedHashMap<>();
        for (NodeChildren children = iterate(0); children.advance(); ) {
            Bytes name = children.getName();
            if (name == null) {
                elements.add(children.getValue().detach());
            } else {
                members.put(name.copy(), children.getValue().detach());
            }
        }
        return getKind() == Kind.ARRAY
                ? new HeapValue.HeapArray(elements)
                : new HeapValue.HeapObject(members);
    }

    /**
     * Appends the encoding to {@code out}, with copies of its external values in {@code target}.
     */
    void copyTo(MutableBlocks target, Buffer out) {
        int start = out.length();
        out.append(bytes, offset, getEnd() - offset);
        if (blocks != null) {
            ExternalValues.copy(blocks, target, out.array(), start, out.length());
        }
    }

    /** Each leaf is loaded into a new array, so the nodes that it has returned stay valid. */
    public final class NodeChildren implements Children {
        private final boolean isObject = getKind() == Kind.OBJECT;
        private byte[] page = bytes;
        private int nameOffset;
        private int valueOffset;
        private int nextOffset;
        private int end;
        private int nextLeafIndex;
        private int leafCount;

        private NodeChildren(int firstIndex) {
            if (!isExternal()) {
                end = getEnd();
                nextOffset = Encoding.skipValues(bytes, getContentOffset(), end, firstIndex);
            } else if (firstIndex < getSize()) {
                leafCount = Directory.getLeafCount(requireBlocks(), getDirectory());
                nextLeafIndex = Directory.findLeaf(requireBlocks(), getDirectory(), firstIndex);
                int skippedCount =
                        firstIndex
                                - Directory.getStart(
                                        requireBlocks(), getDirectory(), nextLeafIndex);
                loadNextLeaf();
                nextOffset = Encoding.skipValues(page, 0, end, skippedCount);
            }
        }

        private void loadNextLeaf() {
            var leaf = new Page();
            leaf.loadLeaf(requireBlocks(), getDirectory(), nextLeafIndex++);
            page = leaf.array();
            nextOffset = 0;
            end = leaf.length();
        }

        @Override
        public boolean advance() {
            if (nextOffset == end) {
                if (nextLeafIndex == leafCount) {
                    return false;
                }
                loadNextLeaf();
            }
            nameOffset = nextOffset;
            valueOffset = isObject ? Encoding.getEnd(page, nameOffset) : nameOffset;
            nextOffset = Encoding.getEnd(page, valueOffset);
            return true;
        }

        @Override
        public @Nullable Bytes getName() {
            return isObject ? new Node(blocks, page, nameOffset).getString() : null;
        }

        @Override
        public Node getValue() {
            return new Node(blocks, page, valueOffset);
        }
    }
}
