package dev.aerie.modules.search.storage;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * For each term id, its documents in ascending order, each with a payload. Postings are inserted
 * and removed in place, so a list has no tombstones and needs no merges.
 */
public final class PostingLists {
    /** The blocks of a list that has outgrown one. */
    static final class Directory {
        /** A lower bound of each block's documents, above all those of the block before it. */
        int[] firstDocuments = new int[4];

        long[] addresses = new long[4];
        int blockCount;
        int postingCount;

        /**
         * Returns the index of the block, from {@code from} on, that would hold {@code document}.
         */
        int findBlock(int from, int document) {
            if (firstDocuments[blockCount - 1] <= document) {
                return blockCount - 1;
            }
            int index = Arrays.binarySearch(firstDocuments, from + 1, blockCount, document);
            return index < 0 ? ~index - 1 : index;
        }

        long getLastAddress() {
            return addresses[blockCount - 1];
        }

        void insertBlock(int index, int firstDocument, long address) {
            if (blockCount == addresses.length) {
                firstDocuments = Arrays.copyOf(firstDocuments, blockCount * 2);
                addresses = Arrays.copyOf(addresses, blockCount * 2);
            }
            moveBlocks(index, index + 1);
            firstDocuments[index] = firstDocument;
            addresses[index] = address;
        }

        void moveBlocks(int from, int to) {
            System.arraycopy(firstDocuments, from, firstDocuments, to, blockCount - from);
            System.arraycopy(addresses, from, addresses, to, blockCount - from);
            blockCount += to - from;
        }
    }

    private static final int DIRECTORY_BYTES = 160;

    private final BlockHeap heap;
    private final PostingBlocks blocks;

    /**
     * For each term 0, the address of its only block, or the complement of its directory's index.
     */
    private final LongColumn heads;

    private final IdAllocator directoryIndexes = new IdAllocator();
    private @Nullable Directory[] directories = new Directory[1];
    private long postingCount;

    public PostingLists(BlockHeap heap) {
        this.heap = heap;
        blocks = new PostingBlocks(heap);
        heads = new LongColumn(heap.getMemory());
    }

    public long getPostingCount() {
        return postingCount;
    }

    public int getDocumentCount(int term) {
        long head = heads.get(term);
        return head < 0 ? getDirectory(head).postingCount : head == 0 ? 0 : blocks.getCount(head);
    }

    /**
     * Reads the end of a list, where a new document goes. Doing so for several terms in one short
     * loop overlaps their cache misses. The caller must use the result, or the reads are dropped.
     */
    public int prefetchEnd(int term) {
        long head = heads.get(term);
        if (head == 0) {
            return 0;
        }
        long address = head < 0 ? getDirectory(head).getLastAddress() : head;
        return blocks.getDocument(address, blocks.getCount(address) - 1);
    }

    /** Adds the posting of {@code document}, or replaces its payload. */
    public void put(int term, int document, int payload) {
        long posting = ((long) document << Integer.SIZE) | Integer.toUnsignedLong(payload);
        long head = heads.get(term);
        Directory directory = head < 0 ? getDirectory(head) : null;
        int blockIndex = directory == null ? 0 : directory.findBlock(0, document);
        long address =
                directory != null
                        ? directory.addresses[blockIndex]
                        : head != 0 ? head : blocks.create(1);
        int slot = blocks.findSlot(address, document);
        int count = blocks.getCount(address);
        if (slot < count && blocks.getDocument(address, slot) == document) {
            BlockHeap.setLong(
                    heap.getArray(address),
                    BlockHeap.getOffset(address) + (slot + 1) * Long.BYTES,
                    posting);
            return;
        }
        if (count == PostingBlocks.MAX_POSTINGS) {
            directory = directory == null ? createDirectory(term, address) : directory;
            // An append leaves a full block behind.
            int keptCount = slot == count ? count : count / 2;
            int firstDocument = slot == count ? document : blocks.getDocument(address, keptCount);
            directory.insertBlock(blockIndex + 1, firstDocument, blocks.split(address, keptCount));
            if (document >= firstDocument) {
                address = directory.addresses[++blockIndex];
                slot -= keptCount;
            }
        }
        address = blocks.insert(address, slot, posting);
        postingCount++;
        if (directory == null) {
            heads.set(term, address);
        } else {
            directory.addresses[blockIndex] = address;
            directory.postingCount++;
        }
    }

    /** Removes the posting of {@code document}, and returns whether it was the term's last. */
    public boolean remove(int term, int document) {
        long head = heads.get(term);
        if (head == 0) {
            return false;
        }
        Directory directory = head < 0 ? getDirectory(head) : null;
        int blockIndex = directory == null ? 0 : directory.findBlock(0, document);
        long address = directory == null ? head : directory.addresses[blockIndex];
        int slot = blocks.findSlot(address, document);
        if (slot == blocks.getCount(address) || blocks.getDocument(address, slot) != document) {
            return false;
        }
        address = blocks.remove(address, slot);
        postingCount--;
        if (directory == null) {
            heads.set(term, address);
            return address == 0;
        }
        directory.postingCount--;
        directory.addresses[blockIndex] = address;
        if (address == 0) {
            directory.moveBlocks(blockIndex + 1, blockIndex);
            if (directory.blockCount == 1) {
                heads.set(term, directory.addresses[0]);
                directories[(int) ~head] = null;
                directoryIndexes.release((int) ~head);
                heap.getMemory().add(-DIRECTORY_BYTES);
            }
        }
        return false;
    }

    /** Positions {@code cursor} before the first posting of {@code term}, which may be negative. */
    public void open(int term, PostingCursor cursor) {
        long head = term < 0 ? 0 : heads.get(term);
        cursor.reset(heap, head < 0 ? getDirectory(head) : null, head);
    }

    private Directory getDirectory(long head) {
        return Objects.requireNonNull(directories[(int) ~head]);
    }

    private Directory createDirectory(int term, long address) {
        var directory = new Directory();
        directory.insertBlock(0, 0, address);
        directory.postingCount = blocks.getCount(address);
        int index = directoryIndexes.allocate();
        if (index == directories.length) {
            directories = Arrays.copyOf(directories, index * 2);
        }
        directories[index] = directory;
        heads.set(term, ~(long) index);
        heap.getMemory().add(DIRECTORY_BYTES);
        return directory;
    }
}
