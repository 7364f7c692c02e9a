package dev.aerie.redis.store.index;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.key.PrefetchedBytes;

/** Hashes keys and members. The seed is secret, so that clients cannot choose what collides. */
public final class KeyHasher {
    static final int PART_BYTES = 64 * 1024;

    private final Hasher64 function;

    public KeyHasher(long seed) {
        function = Hashing.komihash5_0(seed);
    }

    /** Reuses the hash of an argument that was prefetched. */
    public long hash(Bytes key) {
        return key instanceof PrefetchedBytes prefetched && prefetched.hash() != 0
                ? prefetched.hash()
                : compute(key);
    }

    public long compute(Bytes key) {
        return function.hashBytesToLong(key.array(), key.offset(), key.length());
    }

    /** The same hash as {@link #compute}, with only {@link #PART_BYTES} of the key on the heap. */
    long computeInParts(ByteSource key) {
        HashStream64 stream = function.hashStream();
        var part = new byte[PART_BYTES];
        for (int offset = 0; offset < key.length(); offset += PART_BYTES) {
            int length = Math.min(PART_BYTES, key.length() - offset);
            key.copyTo(offset, part, 0, length);
            stream.putBytes(part, 0, length);
        }
        return stream.getAsLong();
    }
}
