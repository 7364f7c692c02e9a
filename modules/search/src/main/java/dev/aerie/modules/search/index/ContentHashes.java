package dev.aerie.modules.search.index;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.aerie.modules.search.storage.LongColumn;
import dev.aerie.modules.search.storage.MemoryCounter;
import dev.aerie.redis.api.bytes.Bytes;
import java.security.SecureRandom;

/**
 * A 64-bit hash of what each document last had in some fields, so that a write to its other fields
 * does not index them again. The seed is random, so clients cannot construct collisions.
 */
final class ContentHashes {
    private static final Hasher64 HASHER = Hashing.komihash5_0(new SecureRandom().nextLong());

    private final LongColumn hashes;

    ContentHashes(MemoryCounter memory) {
        hashes = new LongColumn(memory);
    }

    /** Records {@code content} for {@code document}, and returns whether it has changed. */
    boolean update(int document, Bytes content) {
        long hash =
                content.isEmpty()
                        ? 0
                        : HASHER.hashBytesToLong(
                                content.array(), content.offset(), content.length());
        long previous = hashes.get(document);
        hashes.set(document, hash);
        return hash != previous;
    }
}
