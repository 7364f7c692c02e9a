package dev.aerie.redis.admin.debug;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.type.Digest;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The exclusive or of the SHA-1 of distinct items, so that their order does not matter. */
final class UnorderedDigest implements Digest {
    private final MessageDigest itemDigest;
    private final byte[] sum;
    private final ByteBuffer buffer = ByteBuffer.allocate(256);

    UnorderedDigest() {
        try {
            itemDigest = MessageDigest.getInstance("SHA-1");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-1", e);
        }
        sum = new byte[itemDigest.getDigestLength()];
    }

    @Override
    public Digest add(long number) {
        itemDigest.update(buffer.putLong(0, number).array(), 0, Long.BYTES);
        return this;
    }

    @Override
    public Digest addRaw(ByteSource bytes) {
        for (int offset = 0, count; offset < bytes.length(); offset += count) {
            count = Math.min(buffer.capacity(), bytes.length() - offset);
            bytes.copyTo(offset, buffer.array(), 0, count);
            itemDigest.update(buffer.array(), 0, count);
        }
        return this;
    }

    @Override
    public void endItem() {
        byte[] digest = itemDigest.digest();
        for (int i = 0; i < sum.length; i++) {
            sum[i] ^= digest[i];
        }
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(sum);
    }
}
