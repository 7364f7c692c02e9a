package dev.aerie.redis.persistence.rdb;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.rdb.RdbOutput;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import org.jspecify.annotations.Nullable;

/** Writes values in RDB format: the type byte, the key if there is one, and the content. */
final class RdbValueWriter implements ValueSink, RdbValueOutput {
    private final RdbOutput out;
    private final int version;
    private @Nullable Bytes key;
    private boolean isInsideValue;

    RdbValueWriter(RdbOutput out, int version) {
        this.out = out;
        this.version = version;
    }

    /** Starts a value. {@code key} must stay unchanged until the header has been written. */
    ValueSink beginValue(@Nullable Bytes key) {
        this.key = key;
        isInsideValue = true;
        return this;
    }

    boolean isInsideValue() {
        return isInsideValue;
    }

    @Override
    public void write(ValuePart part) {
        out.drainIfFull();
        part.writeRdb(this);
    }

    @Override
    public void end() {
        isInsideValue = false;
    }

    @Override
    public @Nullable Bytes getKey() {
        return key;
    }

    @Override
    public boolean hasRdbTarget() {
        return true;
    }

    @Override
    public boolean hasCommandTarget() {
        return false;
    }

    @Override
    public int version() {
        return version;
    }

    @Override
    public void writeHeader(int code) {
        out.putByte(code);
        if (key != null) {
            out.putString(key);
        }
    }

    @Override
    public void writeLength(long length) {
        out.putLength(length);
    }

    @Override
    public void writeFixed(long number, int width) {
        out.putFixed(number, width);
    }

    @Override
    public void writeString(ByteSource string) {
        out.putString(string);
    }

    @Override
    public void beginString(long length) {
        out.beginString(length);
    }

    @Override
    public void writeRaw(ByteSource bytes, int from, int to) {
        out.putRaw(bytes, from, to);
    }
}
