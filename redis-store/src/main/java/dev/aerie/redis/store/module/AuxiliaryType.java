package dev.aerie.redis.store.module;

import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import dev.aerie.redis.store.spi.Dataset;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The registration of a module's auxiliary records.
 *
 * @param name the module type that the records name in RDB
 * @param data returns the state of a dataset
 */
public record AuxiliaryType(
        String module,
        String name,
        int encodingVersion,
        Function<Dataset, ? extends AuxiliaryData> data) {
    ModuleTypeId getRdbId() {
        return new ModuleTypeId(name, encodingVersion);
    }

    /** Captures the record at {@code position} of the dataset being served. */
    ValueSnapshot freeze(StoreContext context, AuxiliaryData.Position position) {
        var scope = new CallbackScope(context);
        AuxiliaryData state;
        @Nullable RdbSaver saver;
        try (var _ = scope.enter()) {
            state = data.apply(context.dataset());
            saver = state.createSaver(position);
        } catch (Throwable failure) {
            throw ModuleRecordSnapshot.wrapFailure(module, name, failure);
        }
        ValuePart header =
                out -> {
                    out.writeHeader(ModuleRdbCodes.OPCODE_MODULE_AUX);
                    out.writeLength(getRdbId().encode());
                    out.writeLength(ModuleRdbCodes.UNSIGNED);
                    out.writeLength(ModuleRdbCodes.encodePosition(position));
                };
        Supplier<@Nullable AofRewriter> rewriter =
                () ->
                        position == AuxiliaryData.Position.BEFORE_KEYS
                                ? Objects.requireNonNull(state.createRewriter())
                                : _ -> true;
        return new ModuleRecordSnapshot(
                scope, module, name, header, () -> saver, rewriter, () -> {});
    }
}
