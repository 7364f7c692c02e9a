package dev.aerie.modules.search.storage;

/**
 * The blocks of posting lists. A block is a count followed by postings in the order of their
 * documents, and a posting is a long: the document above a 32-bit payload.
 */
final class PostingBlocks {
    static final int MAX_POSTINGS = 255;

    private final BlockHeap heap;

    PostingBlocks(BlockHeap heap) {
        this.heap = heap;
    }

    static long getPosting(byte[] array, int offset, int slot) {
        return BlockHeap.getLong(array, offset + getByteCount(slot));
    }

    static int getDocument(byte[] array, int offset, int slot) {
        return (int) (getPosting(array, offset, slot) >>> Integer.SIZE);
    }

    /**
     * Returns the first slot in {@code [low, high]} whose document is at least {@code document}.
     */
    static int findSlot(byte[] array, int offset, int low, int high, int document) {
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (getDocument(array, offset, middle) < document) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    int getCount(long address) {
        return BlockHeap.getInt(heap.getArray(address), BlockHeap.getOffset(address));
    }

    int getDocument(long address, int slot) {
        return getDocument(heap.getArray(address), BlockHeap.getOffset(address), slot);
    }

    /** As the static method, for a whole block. New documents usually belong at its end. */
    int findSlot(long address, int document) {
        int count = getCount(address);
        return count == 0 || getDocument(address, count - 1) < document
                ? count
                : findSlot(
                        heap.getArray(address),
                        BlockHeap.getOffset(address),
                        0,
                        count - 1,
                        document);
    }

    long create(int capacity) {
        long address = heap.allocate(getByteCount(capacity));
        setCount(address, 0);
        return address;
    }

    /** Inserts a posting into a block that is not full, and returns the block's new address. */
    long insert(long address, int slot, long posting) {
        int count = getCount(address);
        long target =
                getByteCount(count + 1) > heap.getCapacity(address)
                        ? resize(address, count)
                        : address;
        byte[] array = heap.getArray(target);
        int offset = BlockHeap.getOffset(target) + getByteCount(slot);
        if (slot < count) {
            System.arraycopy(
                    array, offset, array, offset + Long.BYTES, (count - slot) * Long.BYTES);
        }
        BlockHeap.setLong(array, offset, posting);
        setCount(target, count + 1);
        return target;
    }

    /** Removes a posting, and returns the block's new address, or 0 if that was its last. */
    long remove(long address, int slot) {
        int count = getCount(address) - 1;
        if (count == 0) {
            heap.free(address);
            return 0;
        }
        byte[] array = heap.getArray(address);
        int offset = BlockHeap.getOffset(address) + getByteCount(slot);
        System.arraycopy(array, offset + Long.BYTES, array, offset, (count - slot) * Long.BYTES);
        setCount(address, count);
        return getByteCount(count) * 2 < heap.getCapacity(address)
                ? resize(address, count)
                : address;
    }

    /** Moves the postings of a full block from {@code slot} on to a new one, and returns that. */
    long split(long address, int slot) {
        long target = create(MAX_POSTINGS);
        System.arraycopy(
                heap.getArray(address),
                BlockHeap.getOffset(address) + getByteCount(slot),
                heap.getArray(target),
                BlockHeap.getOffset(target) + getByteCount(0),
                (MAX_POSTINGS - slot) * Long.BYTES);
        setCount(address, slot);
        setCount(target, MAX_POSTINGS - slot);
        return target;
    }

    private long resize(long address, int count) {
        return heap.reallocate(
                address,
                getByteCount(count),
                getByteCount(Math.min(count + count / 2 + 1, MAX_POSTINGS)));
    }

    private void setCount(long address, int count) {
        BlockHeap.setInt(heap.getArray(address), BlockHeap.getOffset(address), count);
    }

    private static int getByteCount(int postingCount) {
        return (postingCount + 1) * Long.BYTES;
    }
}
