package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The result of the last attempt at one disk operation. Logs when it starts and stops failing. */
final class DiskFailureState {
    private final String messagePrefix;
    private final Log log;
    private @Nullable IOException failure;

    DiskFailureState(String messagePrefix, Log log) {
        this.messagePrefix = messagePrefix;
        this.log = log;
    }

    boolean isFailing() {
        return failure != null;
    }

    @Nullable IOException getFailure() {
        return failure;
    }

    /** Records an attempt, which has succeeded if {@code newFailure} is null. */
    void recordResult(@Nullable IOException newFailure) {
        if (failure == null && newFailure != null) {
            log.warning(
                    messagePrefix
                            + Disk.describeFailure(newFailure)
                            + ". Writes are rejected until a retry succeeds.");
        } else if (failure != null && newFailure == null) {
            log.notice("AOF write error looks solved, Aerie can write again.");
        }
        failure = newFailure;
    }
}
