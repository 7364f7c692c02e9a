package dev.aerie.modules.search.storage;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads one posting list forwards. It is valid until any list of its {@link PostingLists} changes.
 */
public final class PostingCursor {
    private static final byte[] NO_BYTES = {};

    /** How many postings a seek steps through before it starts a binary search. */
    private static final int LINEAR_STEPS = 16;

    private @Nullable BlockHeap heap;
    private PostingLists.@Nullable Directory directory;
    private int blockIndex;
    private byte[] array = NO_BYTES;
    private int offset;
    private int count;
    private int slot;
    private int lastDocument;

    void reset(BlockHeap blockHeap, PostingLists.@Nullable Directory blocks, long head) {
        heap = blockHeap;
        directory = blocks;
        blockIndex = 0;
        if (head == 0) {
            count = 0;
            slot = 0;
            lastDocument = -1;
        } else {
            enterBlock(blocks == null ? head : blocks.addresses[0]);
        }
    }

    /**
     * Moves to the first document that is at least {@code target}, and returns it or {@code END}.
     */
    public int seek(int target) {
        if (target > lastDocument && !findBlock(target)) {
            return IdAllocator.END;
        }
        int document = getDocument(slot);
        if (document < target) {
            document = getDocument(++slot);
        }
        if (document < target) {
            slot = interpolate(document, target);
            document = getDocument(slot);
        }
        return document;
    }

    /**
     * Returns the slot of {@code target}, which is above the current {@code document}. It starts
     * where evenly spread documents would put it, since each step of a binary search misses the
     * cache.
     */
    private int interpolate(int document, int target) {
        int guess =
                slot
                        + (int)
                                ((float) (target - document)
                                        / (float) (lastDocument - document)
                                        * (float) (count - 1 - slot));
        for (int step = 0; step < LINEAR_STEPS; step++) {
            if (getDocument(guess) < target) {
                guess++;
            } else if (getDocument(guess - 1) >= target) {
                guess--;
            } else {
                return guess;
            }
        }
        return PostingBlocks.findSlot(array, offset, slot, count - 1, target);
    }

    private int getDocument(int index) {
        return PostingBlocks.getDocument(array, offset, index);
    }

    /** Returns the payload of the document that {@link #seek} has returned. */
    public int getPayload() {
        return (int) PostingBlocks.getPosting(array, offset, slot);
    }

    /**
     * Copies postings of one block, from the document that {@link #seek} has returned on, and
     * returns their number. The cursor stays on the last of them.
     */
    public int read(int[] documents, int[] payloads) {
        int readCount = Math.min(documents.length, count - slot);
        for (int i = 0; i < readCount; i++) {
            long posting = PostingBlocks.getPosting(array, offset, slot + i);
            documents[i] = (int) (posting >>> Integer.SIZE);
            payloads[i] = (int) posting;
        }
        slot += readCount - 1;
        return readCount;
    }

    private boolean findBlock(int target) {
        PostingLists.Directory blocks = directory;
        while (target > lastDocument) {
            if (blocks == null || blockIndex + 1 == blocks.blockCount) {
                return false;
            }
            blockIndex++;
            if (blockIndex + 1 < blocks.blockCount
                    && blocks.firstDocuments[blockIndex + 1] <= target) {
                blockIndex = blocks.findBlock(blockIndex, target);
            }
            enterBlock(blocks.addresses[blockIndex]);
        }
        return true;
    }

    private void enterBlock(long address) {
        array = Objects.requireNonNull(heap).getArray(address);
        offset = BlockHeap.getOffset(address);
        count = BlockHeap.getInt(array, offset);
        slot = 0;
        lastDocument = PostingBlocks.getDocument(array, offset, count - 1);
    }
}
