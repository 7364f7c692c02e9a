package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.type.TypeCodec;
import dev.aerie.redis.api.value.Codec;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One type of a module, as registered in one store.
 *
 * @param index the number by which a stored value names its type
 * @param isTrusted whether its loader and locator get the same class of view as its commands, so
 *     that the calls in code that they share stay monomorphic
 */
record ModuleType(
        int index,
        String module,
        Type<?> type,
        TypeCodec<?> codec,
        ModuleTypeId rdbId,
        boolean isTrusted) {
    static ModuleType of(
            int index,
            String module,
            Type<?> type,
            @Nullable TypeCodec<?> codec,
            boolean isTrusted) {
        Codec<?> shortCodec = type.codec();
        if (shortCodec != null) {
            return new ModuleType(
                    index,
                    module,
                    type,
                    new CodecAdapter<>(shortCodec),
                    ModuleTypeId.SHORT_FORM,
                    isTrusted);
        }

        if (codec == null) {
            throw new IllegalArgumentException("The type '" + type + "' is built in");
        }
        return new ModuleType(
                index,
                module,
                type,
                codec,
                new ModuleTypeId(type.name(), codec.encodingVersion()),
                isTrusted);
    }

    boolean isShortForm() {
        return codec instanceof CodecAdapter;
    }

    BlockCodec blockCodec() {
        return (BlockCodec) codec;
    }

    @SuppressWarnings("unchecked") // it only receives objects that were stored as its type
    ObjectCodec<Object> objectCodec() {
        return (ObjectCodec<Object>) codec;
    }

    /** Writes all that precedes the fields of a value. */
    void writeHeader(RdbValueOutput out) {
        out.writeHeader(ModuleRdbCodes.TYPE_MODULE);
        out.writeLength(rdbId.encode());
        if (isShortForm()) {
            for (String name : List.of(module, type.name())) {
                out.writeLength(ModuleRdbCodes.STRING);
                out.writeString(Bytes.of(name));
            }
        }
    }

    /** Returns the writer of {@code value}, which runs {@code onComplete} after its last slice. */
    <V> ValueSnapshot createSnapshot(
            CallbackScope scope, TypeCodec<V> valueCodec, V value, Runnable onComplete) {
        return new ModuleRecordSnapshot(
                scope,
                module,
                type.name(),
                this::writeHeader,
                () -> Objects.requireNonNull(valueCodec.createSaver(value)),
                () -> valueCodec.createRewriter(value),
                onComplete);
    }
}
