package dev.aerie.redis.replication.replica;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.load.ReplayErrorBehavior;
import dev.aerie.redis.persistence.load.ReplayErrorPolicy;
import java.io.IOException;

/** Applies {@code propagation-error-behavior} when a command from the primary fails. */
final class ApplyErrorHandler {
    private static final int MAX_NAME_BYTES = 128;

    private final ReplayErrorPolicy policy;
    private final Log log;
    private final Lifecycle lifecycle;

    private final Setting<Boolean> readOnly;
    private final Counter errorCount;

    ApplyErrorHandler(
            ReplayErrorPolicy policy,
            Setting<Boolean> readOnly,
            Lifecycle lifecycle,
            InfoRegistry info,
            Log log) {
        this.policy = policy;
        this.log = log;
        this.lifecycle = lifecycle;
        this.readOnly = readOnly;

        errorCount = info.counter("stats", "unexpected_error_replies");
    }

    /** Logs the {@code error} of {@code call}, and throws if replication must not continue. */
    void handleError(Invocation call, String error) throws IOException {
        CommandEntry entry = call.entryIfKnown();
        String name = entry != null ? entry.name() : call.arg(0).prefix(MAX_NAME_BYTES).toLatin1();
        errorCount.increment();
        String message =
                "This replica could not apply its primary's command '"
                        + (entry != null ? name : log.userData(name))
                        + "': "
                        + log.userData(error);
        log.warning("== CRITICAL == " + message);
        if (policy.getBehavior() == ReplayErrorBehavior.PANIC
                || (policy.getBehavior() == ReplayErrorBehavior.PANIC_ON_REPLICAS
                        && readOnly.get())) {
            var cause =
                    new IOException(
                            "A command from the primary failed, and propagation-error-behavior requires a shutdown");
            lifecycle.abort(cause);
            throw cause;
        }
        if (entry != null && entry.has(InternalFlag.SELECTS_DATABASE)) {
            throw new ApplyException(
                    "The primary selected a database index at or above the setting 'databases'",
                    null);
        }
        if (policy.getBehavior() == ReplayErrorBehavior.REJECT) {
            throw new ApplyException(message, null);
        }
    }
}
