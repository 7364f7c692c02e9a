package org.example.commands;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A probabilistic set, with false positives but no false negatives. */
final class BloomFilter {
    private static final int FORMAT = 1;
    private static final int MAX_WORDS = 1 << 21;
    private static final int MAX_HASHES = 64;

    static final Codec<BloomFilter> CODEC =
            new Codec<>() {
                @Override
                public void save(BloomFilter filter, DataOutput out) throws IOException {
                    out.writeByte(FORMAT);
                    out.writeInt(filter.words.length);
                    out.writeInt(filter.hashes);
                    for (long word : filter.words) {
                        out.writeLong(word);
                    }
                }

                @Override
                public BloomFilter load(DataInput in) throws IOException {
                    if (in.readByte() != FORMAT) {
                        throw new IOException("the filter is in an unknown format");
                    }
                    var filter = new BloomFilter(in.readInt(), in.readInt());
                    for (int i = 0; i < filter.words.length; i++) {
                        filter.words[i] = in.readLong();
                    }
                    return filter;
                }

                @Override
                public long memoryUsage(BloomFilter filter) {
                    return 40 + (long) Long.BYTES * filter.words.length;
                }
            };

    private final long[] words;
    private final int hashes;

    private BloomFilter(int wordCount, int hashes) {
        if (wordCount < 1 || wordCount > MAX_WORDS || hashes < 1 || hashes > MAX_HASHES) {
            throw Errors.of("a filter has at most 16 MB and 64 hashes");
        }
        this.words = new long[wordCount];
        this.hashes = hashes;
    }

    /** StrictMath gives a replica on another processor the same size. */
    static BloomFilter sizedFor(long capacity, double errorRate) {
        double hashes = -StrictMath.log(errorRate) / StrictMath.log(2);
        double bits = capacity * hashes / StrictMath.log(2);
        return new BloomFilter((int) Math.ceil(bits / Long.SIZE), (int) Math.ceil(hashes));
    }

    boolean mayContain(Bytes item) {
        long hash = hash(item);
        for (int i = 0; i < hashes; i++) {
            int bit = bit(hash, i);
            if ((words[bit / Long.SIZE] & 1L << bit) == 0) {
                return false;
            }
        }
        return true;
    }

    void add(Bytes item) {
        long hash = hash(item);
        for (int i = 0; i < hashes; i++) {
            int bit = bit(hash, i);
            words[bit / Long.SIZE] |= 1L << bit;
        }
    }

    /** The two halves of one hash stand in for as many as are needed. */
    private int bit(long hash, int number) {
        return Math.floorMod((int) hash + number * (hash >>> 32), words.length * Long.SIZE);
    }

    private static long hash(Bytes item) {
        long hash = item.length();
        for (int i = 0; i < item.length(); i++) {
            hash = (hash + item.byteAt(i)) * 0x9e37_79b9_7f4a_7c15L;
            hash ^= hash >>> 29;
        }
        return hash;
    }
}
