package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Whether writes can be logged, and the MISCONF error that clients get while they cannot. */
public final class LogWriteStatus {
    static final String UNWRITABLE_HINT =
            "Make the directory writable, choose another with --dir, or keep no files with --save \"\"";

    private final LogAppender appender;
    private final AofWriter aof;
    private final Log log;

    /** Why a configured log has no base. Writes are rejected until it has one. */
    private @Nullable IOException baseFailure;

    LogWriteStatus(AofWriter aof, Log log) {
        this.aof = aof;
        this.log = log;
        appender = aof.appender();
    }

    /** Returns the error for writes while they cannot be logged, or null. */
    public @Nullable String getWriteError() {
        IOException failure = baseFailure != null ? baseFailure : appender.getFailure();
        return failure == null
                ? null
                : "MISCONF Errors writing to the "
                        + (aof.isEnabled() ? "AOF file" : "crash journal")
                        + ": "
                        + Disk.describeFailure(failure);
    }

    /** Returns whether writing to a log that is in use fails. */
    public boolean isAppendFailing() {
        return appender.getFailure() != null;
    }

    boolean hasBaseFailure() {
        return baseFailure != null;
    }

    /** Rejects writes until {@link #clearBaseFailure}. {@code context} starts the log message. */
    void recordBaseFailure(String context, IOException failure) {
        if (baseFailure == null) {
            log.warning(
                    context
                            + ": "
                            + Disk.describeFailure(failure)
                            + ". Writes are rejected until this works. "
                            + UNWRITABLE_HINT);
        }
        baseFailure = failure;
    }

    void clearBaseFailure() {
        baseFailure = null;
    }
}
