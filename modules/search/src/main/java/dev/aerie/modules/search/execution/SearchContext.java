package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.index.IndexCatalog;
import dev.aerie.modules.search.index.IndexSynchronizer;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Continuation;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.host.Host;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What the commands of the query engine share: access to indexes, and running a query. */
public final class SearchContext {
    /** How long a query runs before other clients are served. */
    public static final long SLICE_NANOS = 1_000_000;

    /** The next slice is due at once, so this only bounds a wait behind a pause or a script. */
    private static final Duration MAX_SLICE_DELAY = Duration.ofDays(1);

    private final Host host;
    private final SearchSettings settings;
    private final DatasetLocal<IndexCatalog> catalog;

    public SearchContext(Host host, SearchSettings settings, DatasetLocal<IndexCatalog> catalog) {
        this.host = host;
        this.settings = settings;
        this.catalog = catalog;
    }

    public Host getHost() {
        return host;
    }

    public SearchSettings getSettings() {
        return settings;
    }

    public IndexCatalog getCatalog() {
        return catalog.get();
    }

    /** Returns the index of a name or alias, or throws if there is none or ACL rules forbid it. */
    public SearchIndex findIndex(Call call, Bytes nameOrAlias) {
        SearchIndex index = catalog.get().find(nameOrAlias);
        if (index == null) {
            throw SearchError.INDEX_NOT_FOUND.create(
                    "Index not found: %.256s".formatted(nameOrAlias.toLatin1()));
        }
        checkPermissions(call, index);
        index.getUsage().countUse(host.getClock().nanoTime());
        return index;
    }

    /** As {@link #findIndex}, for a command whose result depends on all keys of the cluster. */
    public SearchIndex openIndex(Call call, Bytes nameOrAlias) {
        checkAllSlots();
        return findIndex(call, nameOrAlias);
    }

    /** Throws unless the caller may read {@code index}, and that still is complete. */
    public void checkAccess(Call call, SearchIndex index) {
        if (index.isDropped()) {
            throw SearchError.INDEX_DROPPED_BG.create(
                    "The index was dropped before the query could be executed");
        }
        checkAllSlots();
        checkPermissions(call, index);
    }

    public void checkAllSlots() {
        if (!host.holdsAllSlots()) {
            throw SearchError.SLOTS_UNAVAIL.create(
                    "Query requires unavailable slots: this node does not hold all slots of the cluster");
        }
    }

    /** Returns whether the caller may read every key that {@code index} can cover. */
    public static boolean mayRead(Call call, SearchIndex index) {
        for (Bytes prefix : index.getDefinition().rule().prefixes()) {
            if (!call.mayReadKeysWithPrefix(prefix)) {
                return false;
            }
        }
        return true;
    }

    /**
     * Runs {@code task} and writes its reply. The index is first brought up to date. Between
     * slices, other clients are served unless the call is part of a transaction or a script.
     *
     * @param timeoutMillis the timeout, or 0 for none. A client that can wait for the index's
     *     initial scan does so outside of it.
     */
    public void run(
            Call call,
            Db db,
            Reply reply,
            SearchIndex index,
            long timeoutMillis,
            ResumableTask task) {
        new Run(index, TimeUnit.MILLISECONDS.toNanos(timeoutMillis), task)
                .resume(false, call, db, reply);
    }

    private static void checkPermissions(Call call, SearchIndex index) {
        if (!mayRead(call, index)) {
            throw new CommandException(
                    "NOPERM User does not have the required permissions to query the index");
        }
    }

    /** The state of one {@link #run}. */
    private final class Run implements Continuation<Boolean> {
        private final SearchIndex index;
        private final long timeoutNanos;
        private final ResumableTask task;
        private long startNanos = host.getClock().nanoTime();
        private boolean isStarted;

        Run(SearchIndex index, long timeoutNanos, ResumableTask task) {
            this.index = index;
            this.timeoutNanos = timeoutNanos;
            this.task = task;
        }

        @Override
        public void resume(Boolean isResumed, Call call, Db db, Reply reply) {
            try {
                if (isResumed) {
                    checkAccess(call, index);
                }
                runSlices(call, db, reply);
            } catch (RuntimeException | OutOfMemoryError failure) {
                task.abort();
                throw failure;
            }
        }

        @Override
        public void onAbandoned() {
            task.abort();
        }

        void runSlices(Call call, Db selected, Reply reply) {
            Db db = selected.index() == 0 ? selected : selected.database(0);
            while (true) {
                var budget = new WorkBudget(SLICE_NANOS);
                if (synchronizeIndex(call, db, budget) && task.runSlice(db, budget)) {
                    task.writeReply(db, reply, false);
                    return;
                }
                if (timeoutNanos > 0 && host.getClock().nanoTime() - startNanos >= timeoutNanos) {
                    if (settings.failsOnTimeout()) {
                        throw SearchError.TIMEOUT.create(QueryReplies.TIMEOUT_MESSAGE);
                    }
                    task.writeReply(db, reply, true);
                    return;
                }
                if (call.canBlock()) {
                    host.await(
                            call, CompletableFuture.completedFuture(true), MAX_SLICE_DELAY, this);
                    return;
                }
            }
        }

        private boolean synchronizeIndex(Call call, Db db, WorkBudget budget) {
            if (isStarted) {
                return true;
            }
            IndexSynchronizer synchronizer = index.getSynchronizer();
            if (synchronizer.isScanning()) {
                if (host.getMemoryAccount().isExhausted()) {
                    throw SearchError.OOM.create(
                            "The index is incomplete, since its background scan has run out of memory");
                }
                boolean isComplete = synchronizer.continueScan(db, budget);
                startNanos = call.canBlock() ? host.getClock().nanoTime() : startNanos;
                if (!isComplete) {
                    return false;
                }
            }
            isStarted = synchronizer.removeExpired(db, budget);
            return isStarted;
        }
    }
}
