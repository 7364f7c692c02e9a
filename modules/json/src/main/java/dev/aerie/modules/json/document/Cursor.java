package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.value.BlockValue;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Descends from the root of a document to one value, and edits it. It holds only the page with that
 * value, and allocates nothing unless a block is added. An edit invalidates the position.
 */
public final class Cursor {
    private final Page page = new Page();
    private final Buffer encoded = new Buffer();
    private final BytesView nameView = new BytesView();

    /** The offsets of the inline containers around the value in its page, from the outermost. */
    private int[] ancestors = new int[16];

    private int ancestorCount;
    private int offset;

    /** The location at which the cursor is, unless it has moved or edited since. */
    private @Nullable Location currentLocation;

    private @Nullable MutableBlocks blocks;

    public Cursor() {}

    /** Starts to work on the document in {@code document}. */
    public void open(MutableBlocks document) {
        blocks = document;
        currentLocation = null;
    }

    /** Releases what a long operand has left in the buffers. */
    public void close() {
        page.clear();
        encoded.clear();
    }

    /**
     * Makes the next {@link #seek(Location)} descend again, since its location is about to change.
     */
    public void forgetPosition() {
        currentLocation = null;
    }

    private MutableBlocks getBlocks() {
        return Objects.requireNonNull(blocks);
    }

    /**
     * Moves to {@code location}, and returns whether it exists. It must not have changed since the
     * last call with it.
     */
    @SuppressWarnings("ReferenceEquality") // the same instance, not an equal one, is the cheap case
    public boolean seek(Location location) {
        if (location != currentLocation && !seek(location, location.size())) {
            return false;
        }
        currentLocation = location;
        return true;
    }

    /**
     * Moves along the first {@code stepCount} steps of {@code location}, and returns whether they
     * exist.
     */
    public boolean seek(Location location, int stepCount) {
        currentLocation = null;
        page.loadRoot(getBlocks());
        offset = 0;
        ancestorCount = 0;
        for (int step = 0; step < stepCount; step++) {
            if (!(location.isName(step)
                    ? enterMember(location.getName(step, nameView))
                    : enterElement(location.getIndex(step)))) {
                return false;
            }
        }
        return true;
    }

    private boolean enterMember(Bytes name) {
        byte[] bytes = page.array();
        if (getKind() != Kind.OBJECT) {
            return false;
        }
        if (isExternal()) {
            ancestorCount = 0;
            offset = MemberIndex.find(getBlocks(), getDirectory(), name, page);
        } else {
            pushAncestor();
            offset =
                    Encoding.findMember(
                            blocks, bytes, offset + Encoding.HEADER_BYTES, getEnd(), name);
        }
        return offset >= 0;
    }

    private boolean enterElement(int index) {
        if (getKind() != Kind.ARRAY) {
            return false;
        }
        int position = index < 0 ? Math.max(index + getValue().getSize(), 0) : index;
        if (isExternal()) {
            if (position >= Directory.getTotal(getBlocks(), getDirectory())) {
                return false;
            }
            ancestorCount = 0;
            offset = page.loadValue(getBlocks(), getDirectory(), position);
            return true;
        }
        int end = getEnd();
        pushAncestor();
        offset = Encoding.skipValues(page.array(), offset + Encoding.HEADER_BYTES, end, position);
        return offset < end;
    }

    private void pushAncestor() {
        if (ancestorCount == ancestors.length) {
            ancestors = Arrays.copyOf(ancestors, 2 * ancestorCount);
        }
        ancestors[ancestorCount++] = offset;
    }

    public Kind getKind() {
        return Encoding.getKind(page.array(), offset);
    }

    /** Returns the current value, which is valid until the cursor moves or edits. */
    public Node getValue() {
        return new Node(blocks, page.array(), offset);
    }

    private boolean isExternal() {
        return Encoding.isExternal(Encoding.getTag(page.array(), offset));
    }

    private int getDirectory() {
        return Encoding.getDirectory(page.array(), offset);
    }

    private int getEnd() {
        return Encoding.getEnd(page.array(), offset);
    }

    private MutableBlocks beginEdit() {
        currentLocation = null;
        encoded.clear();
        return getBlocks();
    }

    /**
     * Makes a copy of {@code value} the content of {@code document}. The store frees the old one
     * lazily.
     */
    public void replaceDocument(BlockValue document, Node value) {
        beginEdit();
        document.create(Encoding.getEnd(value.getArray(), value.getOffset()) - value.getOffset());
        value.copyTo(document, encoded);
        document.putBytes(Blocks.ROOT, 0, encoded);
    }

    /** Replaces the current value with a copy of {@code value}. */
    public void replace(Node value) {
        MutableBlocks target = beginEdit();
        value.copyTo(target, encoded);
        int end = getEnd();
        if (Encoding.findExternal(page.array(), offset, end) < end) {
            ExternalValues.free(target, page.array(), offset, end);
        }
        splice(offset, end);
    }

    /** Appends {@code suffix} to the current string. */
    public void appendToString(Bytes suffix) {
        MutableBlocks target = beginEdit();
        if (isExternal()) {
            Strings.appendToExternal(target, getDirectory(), suffix);
        } else {
            Strings.encode(
                    target,
                    new BytesBuilder().append(getValue().getString()).append(suffix),
                    false,
                    encoded);
            splice(offset, getEnd());
        }
    }

    /**
     * Inserts copies of {@code values} before the element at {@code index} of the current array.
     */
    public void insertElements(int index, List<Node> values) {
        MutableBlocks target = beginEdit();
        for (Node value : values) {
            value.copyTo(target, encoded);
        }
        if (isExternal()) {
            Leaves.insert(target, getDirectory(), index, encoded, page);
        } else {
            int insertionOffset =
                    Encoding.skipValues(
                            page.array(), offset + Encoding.HEADER_BYTES, getEnd(), index);
            pushAncestor();
            splice(insertionOffset, insertionOffset);
        }
    }

    /**
     * Removes the elements of the current array from {@code from} up to, but not including, {@code
     * to}.
     */
    public void removeElements(int from, int to) {
        removeElements(index -> Math.max(index, from) < to ? Math.max(index, from) : -1);
    }

    /**
     * Removes elements of the current array in one pass.
     *
     * @param findRemoved returns the first index to remove at or after its argument, or -1
     */
    public void removeElements(IntUnaryOperator findRemoved) {
        MutableBlocks target = beginEdit();
        if (isExternal()) {
            Leaves.remove(target, getDirectory(), findRemoved);
        } else {
            int start = offset + Encoding.HEADER_BYTES;
            encoded.append(page.array(), start, getEnd() - start);
            encoded.setLength(
                    Leaves.compact(target, encoded.array(), encoded.length(), 0, findRemoved));
            pushAncestor();
            splice(start, getEnd());
        }
    }

    /** Adds a member to the current object, which must not have one of that {@code name}. */
    public void addMember(Bytes name, Node value) {
        MutableBlocks target = beginEdit();
        Strings.encode(target, name, true, encoded);
        value.copyTo(target, encoded);
        if (isExternal()) {
            int directory = getDirectory();
            int total = Directory.getTotal(target, directory);
            Leaves.insert(target, directory, total, encoded, page);
            MemberIndex.add(target, directory, name, total / 2);
        } else {
            pushAncestor();
            splice(getEnd(), getEnd());
        }
    }

    /**
     * Removes the member {@code name} of the current object, if any. As in RedisJSON, the last
     * member takes its position.
     */
    public void removeMember(Bytes name) {
        MutableBlocks target = beginEdit();
        if (isExternal()) {
            removeExternalMember(target, getDirectory(), name);
            return;
        }
        byte[] bytes = page.array();
        int start = offset + Encoding.HEADER_BYTES;
        int end = getEnd();
        int valueOffset = Encoding.findMember(target, bytes, start, end, name);
        if (valueOffset < 0) {
            return;
        }
        int removedStart =
                Encoding.skipValues(
                        bytes, start, end, Encoding.countValues(bytes, start, valueOffset) - 1);
        int removedEnd = Encoding.getEnd(bytes, valueOffset);
        if (removedEnd < end) {
            int lastStart =
                    Encoding.skipValues(
                            bytes,
                            removedEnd,
                            end,
                            Encoding.countValues(bytes, removedEnd, end) - 2);
            encoded.append(bytes, lastStart, end - lastStart);
            encoded.append(bytes, removedEnd, lastStart - removedEnd);
        }
        ExternalValues.free(target, bytes, removedStart, removedEnd);
        pushAncestor();
        splice(removedStart, end);
    }

    private void removeExternalMember(MutableBlocks target, int directory, Bytes name) {
        int valueOffset = MemberIndex.find(target, directory, name, page);
        if (valueOffset < 0) {
            return;
        }
        int member = page.getPosition(target, valueOffset) / 2;
        int lastMember = Directory.getTotal(target, directory) / 2 - 1;
        Bytes lastName = DuplicateMembers.readName(target, directory, lastMember);
        MemberIndex.remove(target, directory, name, member);
        if (member != lastMember) {
            MemberIndex.remove(target, directory, lastName, lastMember);
            DuplicateMembers.swapMembers(target, directory, member, lastMember);
        }
        int lastPosition = 2 * lastMember;
        Leaves.remove(
                target,
                directory,
                position -> position < lastPosition + 2 ? Math.max(position, lastPosition) : -1);
        if (member != lastMember) {
            MemberIndex.add(target, directory, lastName, member);
        }
    }

    /**
     * Replaces a range of the page with {@link #encoded}, and makes each ancestor external that
     * outgrows its header.
     */
    private void splice(int from, int to) {
        MutableBlocks target = getBlocks();
        int growth = encoded.length() - (to - from);
        if (growth == 0) {
            target.putBytes(page.getBlock(), from, encoded);
            return;
        }
        page.splice(from, to - from, encoded);
        for (int i = ancestorCount - 1; i >= 0; i--) {
            byte[] bytes = page.array();
            int header = ancestors[i];
            int start = header + Encoding.HEADER_BYTES;
            int end = Encoding.getEnd(bytes, header) + growth;
            if (end - start <= Encoding.MAX_INLINE_BYTES) {
                Encoding.putHeader(bytes, header, Encoding.getTag(bytes, header), end - start);
            } else {
                int directory = Directory.create(target);
                Leaves.append(target, directory, bytes, start, end);
                encoded.clear();
                ExternalValues.finishContainer(
                        target, directory, Encoding.getKind(bytes, header) == Kind.OBJECT, encoded);
                page.splice(header, end - header, encoded);
                growth += encoded.length() - (end - header);
            }
        }
        page.store(target, 0);
    }
}
