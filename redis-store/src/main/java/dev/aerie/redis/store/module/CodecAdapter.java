package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.Codec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Presents a {@link Codec} as an {@link ObjectCodec} whose only field is one string. */
record CodecAdapter<T>(Codec<T> codec) implements ObjectCodec<T> {
    @Override
    public int encodingVersion() {
        return ModuleTypeId.SHORT_FORM.encodingVersion();
    }

    @Override
    public RdbSaver createSaver(T object) {
        return out -> {
            out.writeString(serialize(object));
            return true;
        };
    }

    @Override
    public Loader<T> createLoader(int encodingVersion) {
        return in -> in.request(1) ? deserialize(in.readString()) : null;
    }

    @Override
    public T copy(T object) {
        return deserialize(serialize(object));
    }

    @Override
    public long memoryUsage(T object) {
        return codec.memoryUsage(object);
    }

    @Override
    public boolean digest(T object, Digest digest) {
        digest.addRaw(serialize(object));
        return true;
    }

    private Bytes serialize(T object) {
        var bytes = new ByteArrayOutputStream();
        try {
            codec.save(object, new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Bytes.of(bytes.toByteArray());
    }

    private T deserialize(Bytes bytes) {
        var in = new ByteArrayInputStream(bytes.array(), bytes.offset(), bytes.length());
        try {
            T object = codec.load(new DataInputStream(in));
            if (in.available() > 0) {
                throw new IOException(in.available() + " bytes were left unread");
            }
            return Objects.requireNonNull(object, "Codec.load returned null");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
