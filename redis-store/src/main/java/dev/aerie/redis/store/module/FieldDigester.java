package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.type.RdbFieldOutput;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.type.TypeCodec;

/** Adds saved fields to a digest, for a type that has no digest of its own. */
record FieldDigester(Digest digest) implements RdbFieldOutput {
    static <V> void digest(TypeCodec<V> codec, V value, Digest digest) {
        if (!codec.digest(value, digest)) {
            RdbSaver saver = codec.createSaver(value);
            var out = new FieldDigester(digest);
            boolean isComplete = false;
            while (!isComplete) {
                isComplete = saver.saveSlice(out);
            }
        }
    }

    @Override
    public boolean isFull() {
        return false;
    }

    @Override
    public Bytes getKey() {
        return Bytes.EMPTY;
    }

    @Override
    public void writeUnsigned(long value) {
        digest.add(value);
    }

    @Override
    public void writeFloat(float value) {
        digest.add(Float.floatToIntBits(value));
    }

    @Override
    public void writeDouble(double value) {
        digest.add(Double.doubleToLongBits(value));
    }

    @Override
    public void writeString(ByteSource string) {
        digest.add(string);
    }

    @Override
    public void beginString(long length) {
        digest.add(length);
    }

    @Override
    public void writeStringPiece(ByteSource piece) {
        digest.addRaw(piece);
    }
}
