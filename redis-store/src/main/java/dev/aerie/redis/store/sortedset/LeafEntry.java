package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.store.sortedset.LeafLayout.EXTERNAL_ADDRESS;
import static dev.aerie.redis.store.sortedset.LeafLayout.EXTERNAL_HASH;
import static dev.aerie.redis.store.sortedset.LeafLayout.EXTERNAL_LENGTH;
import static dev.aerie.redis.store.sortedset.LeafLayout.EXTERNAL_RECORD_BYTES;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A member and its score to be inserted into a leaf. One instance is reused. */
final class LeafEntry {
    private final byte[] externalRecord = new byte[EXTERNAL_RECORD_BYTES];
    private final ByteBuffer externalFields =
            ByteBuffer.wrap(externalRecord).order(ByteOrder.LITTLE_ENDIAN);
    private final BytesBuilder content = new BytesBuilder();
    private double score;
    private int tag;
    private boolean isExternal;

    /** {@code externalAddress} is the block that holds a long {@code member}, or 0. */
    LeafEntry set(Bytes member, long hash, long externalAddress, double score) {
        this.score = score;
        tag = LeafIndex.getLeafTag(hash);
        isExternal = externalAddress != 0;
        if (isExternal) {
            externalFields
                    .putLong(EXTERNAL_ADDRESS, externalAddress)
                    .putLong(EXTERNAL_HASH, hash)
                    .putInt(EXTERNAL_LENGTH, member.length());
        }
        content.clear().append(isExternal ? Bytes.of(externalRecord) : member);
        return this;
    }

    /** Returns the whole member, or its external record. */
    Bytes getContent() {
        return content;
    }

    double getScore() {
        return score;
    }

    int getTag() {
        return tag;
    }

    boolean isExternal() {
        return isExternal;
    }
}
