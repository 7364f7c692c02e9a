package dev.aerie.redis.store.snapshot;

import dev.aerie.redis.store.rdb.RdbValueOutput;
import java.util.function.Consumer;

/**
 * A piece of a value that can be serialized in each output format. One snapshot can have several
 * targets, so the methods are called any number of times and must not change state.
 */
@FunctionalInterface
public interface ValuePart {
    void writeRdb(RdbValueOutput out);

    /** Writes the piece for an AOF rewrite. By default the value becomes one RESTORE command. */
    default void writeCommands(CommandOutput out) {
        writeRdb(out.getRestorePayload());
    }

    static ValuePart of(Consumer<RdbValueOutput> rdbWriter, Consumer<CommandOutput> commandWriter) {
        return new ValuePart() {
            @Override
            public void writeRdb(RdbValueOutput out) {
                rdbWriter.accept(out);
            }

            @Override
            public void writeCommands(CommandOutput out) {
                commandWriter.accept(out);
            }
        };
    }
}
