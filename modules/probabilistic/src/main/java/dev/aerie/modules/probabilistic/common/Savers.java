package dev.aerie.modules.probabilistic.common;

import dev.aerie.redis.api.type.RdbFieldOutput;
import dev.aerie.redis.api.type.RdbSaver;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Builds resumable savers from steps. */
public final class Savers {
    private Savers() {}

    /** Returns a step that writes a few fields at once. */
    public static RdbSaver ofFields(Consumer<RdbFieldOutput> writer) {
        return out -> {
            writer.accept(out);
            return true;
        };
    }

    /** Returns a step that calls {@code writer} with each index below {@code count}. */
    public static RdbSaver forEachIndex(long count, ObjLongConsumer<RdbFieldOutput> writer) {
        return new RdbSaver() {
            private long index;

            @Override
            public boolean saveSlice(RdbFieldOutput out) {
                while (index < count && !out.isFull()) {
                    writer.accept(out, index++);
                }
                return index == count;
            }
        };
    }

    public static RdbSaver concat(RdbSaver... steps) {
        return concat(steps.length, index -> steps[index]);
    }

    /** Runs {@code count} steps in order, and creates each when the previous one has finished. */
    public static RdbSaver concat(int count, IntFunction<RdbSaver> stepFactory) {
        return new RdbSaver() {
            private int index;
            private @Nullable RdbSaver step;

            @Override
            public boolean saveSlice(RdbFieldOutput out) {
                while (index < count && !out.isFull()) {
                    if (step == null) {
                        step = stepFactory.apply(index);
                    }
                    if (step.saveSlice(out)) {
                        step = null;
                        index++;
                    }
                }
                return index == count;
            }
        };
    }
}
