package dev.aerie.modules.probabilistic.tdigest;

import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.value.BlockValue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Compresses stored digests through one reused {@link DigestBuilder}. */
final class DigestCompressor {
    private final DigestBuilder builder = new DigestBuilder();
    private final Runnable compressTarget = this::compressTarget;
    private @Nullable BlockValue target;

    void compress(MutableBlocks digest) {
        StoredDigest.write(digest, builder.readCompressed(digest));
        builder.release();
    }

    /** Compresses {@code digest} for a query, if need be. As in Redis, that is not a write. */
    BlockValue prepareQuery(BlockValue digest) {
        if (!StoredDigest.isCompressed(digest)) {
            target = digest;
            digest.reorganize(compressTarget);
        }
        return digest;
    }

    private void compressTarget() {
        compress(Objects.requireNonNull(target));
    }
}
