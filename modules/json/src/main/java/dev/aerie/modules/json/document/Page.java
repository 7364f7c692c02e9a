package dev.aerie.modules.json.document;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * A heap copy of the root block or of one leaf. Blocks are small, so copying one in a single call
 * and scanning the array is faster than reading it through the store's checked accessors.
 */
public final class Page extends Buffer {
    private int block;
    private int directory;
    private int leafIndex;

    public Page() {}

    void loadRoot(Blocks blocks) {
        load(blocks, Blocks.ROOT);
    }

    public void loadLeaf(Blocks blocks, int directory, int leafIndex) {
        this.directory = directory;
        this.leafIndex = leafIndex;
        load(blocks, Directory.getLeaf(blocks, directory, leafIndex));
    }

    /**
     * Loads the leaf of an external container that holds the value at {@code position}, and returns
     * its offset.
     */
    int loadValue(Blocks blocks, int directory, int position) {
        loadLeaf(blocks, directory, Directory.findLeaf(blocks, directory, position));
        return Encoding.skipValues(
                array(), 0, length(), position - Directory.getStart(blocks, directory, leafIndex));
    }

    /** Returns the position in its container of the value at {@code offset} of this leaf. */
    int getPosition(Blocks blocks, int offset) {
        return Directory.getStart(blocks, directory, leafIndex)
                + Encoding.countValues(array(), 0, offset);
    }

    private void load(Blocks blocks, int block) {
        this.block = block;
        clear();
        appendBlock(blocks, block);
    }

    int getBlock() {
        return block;
    }

    /** Writes the page back, with {@code countChange} more values than it had. */
    void store(MutableBlocks blocks, int countChange) {
        if (block == Blocks.ROOT) {
            overwriteBlock(blocks);
        } else {
            Leaves.store(blocks, directory, leafIndex, this, countChange);
        }
    }

    void overwriteBlock(MutableBlocks blocks) {
        blocks.resize(block, length());
        blocks.putBytes(block, 0, this);
    }
}
