package dev.aerie.modules.json.rdb;

import dev.aerie.modules.json.document.DocumentBuilder;
import dev.aerie.redis.api.Errors;
import java.util.Arrays;

/** Closes the containers of a format that states their sizes in advance. */
final class CountedContainers {
    private final DocumentBuilder builder;

    /** For each open container, how many more values it has, names included. */
    private long[] remainingCounts = new long[8];

    private boolean isComplete;

    CountedContainers(DocumentBuilder builder) {
        this.builder = builder;
    }

    /** Returns whether the top-level value has ended. */
    boolean isComplete() {
        return isComplete;
    }

    void begin(boolean isObject, long size) {
        if (size < 0 || size > Integer.MAX_VALUE || !builder.tryBeginContainer(isObject)) {
            throw Errors.of(
                    "container of size "
                            + size
                            + " at depth "
                            + builder.getDepth()
                            + " exceeds a limit");
        }
        int depth = builder.getDepth();
        if (depth == remainingCounts.length) {
            remainingCounts = Arrays.copyOf(remainingCounts, 2 * depth);
        }
        remainingCounts[depth] = (isObject ? 2 * size : size) + 1;
        countValue();
    }

    /** Counts the value that the builder has just got. */
    void countValue() {
        while (builder.getDepth() > 0 && --remainingCounts[builder.getDepth()] == 0) {
            builder.endContainer();
        }
        isComplete = builder.getDepth() == 0;
    }
}
