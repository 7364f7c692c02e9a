package dev.aerie.redis.persistence;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.processor.CommandFilter;
import dev.aerie.redis.core.processor.FilterResult;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.persistence.aof.LogWriteStatus;
import dev.aerie.redis.persistence.aof.ReplyDependencyTracker;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.persistence.save.RdbSaver;
import org.jspecify.annotations.Nullable;

/** Rejects commands while data is being loaded, and writes while they cannot be saved. */
public final class PersistenceFilter implements CommandFilter {
    private final Transactions transactions;
    private final LoadingState loading;
    private final RdbSaver saver;
    private final LogWriteStatus logStatus;
    private final ReplyDependencyTracker dependencies;

    PersistenceFilter(
            Transactions transactions,
            LoadingState loading,
            RdbSaver saver,
            LogWriteStatus logStatus,
            ReplyDependencyTracker dependencies) {
        this.transactions = transactions;
        this.loading = loading;
        this.saver = saver;
        this.logStatus = logStatus;
        this.dependencies = dependencies;
    }

    /** Returns the error for writes while the disk is failing, or null. */
    public @Nullable String getWriteError() {
        String error = logStatus.getWriteError();
        return error != null ? error : saver.getWriteError();
    }

    @Override
    public boolean isIdle() {
        return !loading.isActive() && !dependencies.isHoldingReplies() && getWriteError() == null;
    }

    @Override
    public FilterResult check(Invocation call) {
        String error = getWriteError();
        if (loading.isActive() && !mayRunWhileLoading(call)) {
            error = LoadingState.LOADING_ERROR;
        } else if (error != null && !needsDisk(call)) {
            error = null;
        }
        return FilterResult.rejectIfError(
                dependencies.isHoldingReplies() ? trackDependency(call, error) : error);
    }

    private boolean mayRunWhileLoading(Invocation call) {
        return transactions.allCallsHaveFlag(call, Flag.LOADING) && !changesPaths(call);
    }

    /**
     * Returns whether {@code call} sets {@code dir} or {@code dbfilename}, which a load depends on.
     */
    private static boolean changesPaths(Invocation call) {
        if (call.entry().has(InternalFlag.CHANGES_SETTINGS)) {
            for (int i = 2; i < call.count(); i += 2) {
                if (call.is(i, "DIR") || call.is(i, "DBFILENAME")) {
                    return true;
                }
            }
        }
        return false;
    }

    /**
     * As in Redis, PING fails once a write to the disk has, so that monitoring notices. A server
     * that only serves reads from a read-only directory answers it.
     */
    private boolean needsDisk(Invocation call) {
        return !call.client().is(Client.Mode.PRIMARY)
                && (transactions.anyCallHasFlag(call, Flag.WRITE)
                        || (call.entry().has(InternalFlag.HEALTH_CHECK)
                                && (logStatus.isAppendFailing() || saver.getWriteError() != null)));
    }

    /**
     * Records whether the reply to {@code call} must wait for the disk, and returns its error.
     *
     * @param rejection the error that the call gets anyway, if any
     */
    private @Nullable String trackDependency(Invocation call, @Nullable String rejection) {
        boolean dependent = rejection == null && dependencies.isDependent(call);
        // On a failing disk the reply could be delayed indefinitely.
        String error =
                dependent && !call.client().is(Client.Mode.PRIMARY)
                        ? logStatus.getWriteError()
                        : rejection;
        dependencies.recordDependency(call.client(), dependent && error == null);
        return error;
    }
}
