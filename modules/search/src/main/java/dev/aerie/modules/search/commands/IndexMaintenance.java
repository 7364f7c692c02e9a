package dev.aerie.modules.search.commands;

import dev.aerie.modules.hnsw.VectorIndex;
import dev.aerie.modules.search.execution.SearchContext;
import dev.aerie.modules.search.index.IndexCatalog;
import dev.aerie.modules.search.index.IndexUsage;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.api.host.ServerEvent;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The work between commands: initial scans, dropping idle TEMPORARY indexes, and freeing vectors.
 */
public final class IndexMaintenance {
    private static final Duration RETRY_DELAY = Duration.ofMillis(100);
    private static final Duration IDLE_CHECK_PERIOD = Duration.ofMillis(250);

    private final Host host;
    private final ArrayDeque<VectorIndex> droppedVectors = new ArrayDeque<>();
    private @Nullable DatasetLocal<IndexCatalog> catalog;
    private Host.@Nullable Timer idleTimer;
    private boolean isScheduled;
    private boolean isRetryPending;

    /** Create it before the catalog is registered, so that it is unloaded after that. */
    public IndexMaintenance(Registrar registrar) {
        host = registrar.host();
        registrar.onUnload(() -> droppedVectors.forEach(VectorIndex::close));
        registrar.onServerEvent(event -> {
            if (event == ServerEvent.LOADING_ENDED) {
                schedule();
            }
        });
    }

    public void setCatalog(DatasetLocal<IndexCatalog> catalog) {
        this.catalog = catalog;
    }

    /** Looks for work in the next iteration of the event loop. */
    public void schedule() {
        if (!isScheduled) {
            isScheduled = true;
            host.execute(this::runSlice);
        }
    }

    /** Frees {@code vectors} in slices. */
    public void dispose(VectorIndex vectors) {
        droppedVectors.add(vectors);
        schedule();
    }

    private void runSlice() {
        isScheduled = false;
        if (!droppedVectors.isEmpty()) {
            if (droppedVectors.element().closeSlice()) {
                droppedVectors.remove();
            }
            schedule();
            return;
        }
        for (SearchIndex index : getIndexes()) {
            if (idleTimer == null && index.getDefinition().temporarySeconds() > 0) {
                idleTimer = host.every(IDLE_CHECK_PERIOD, this::dropIdleIndexes);
            }
            if (index.getSynchronizer().isScanning()) {
                continueScan(index);
                return;
            }
        }
    }

    private void continueScan(SearchIndex index) {
        if (!host.getMemoryAccount().isExhausted() && tryScanSlice(index)) {
            schedule();
        } else if (!isRetryPending) {
            isRetryPending = true;
            var _ =
                    host.after(
                            RETRY_DELAY,
                            () -> {
                                isRetryPending = false;
                                schedule();
                            });
        }
    }

    /** Returns false if the server rejects reads, as it does while loading. */
    private boolean tryScanSlice(SearchIndex index) {
        try {
            var _ =
                    host.readDatabase(
                            0,
                            db ->
                                    index.getSynchronizer()
                                            .continueScan(
                                                    db, new WorkBudget(SearchContext.SLICE_NANOS)));
            return true;
        } catch (CommandException _) {
            return false;
        }
    }

    private void dropIdleIndexes() {
        List<SearchIndex> temporary =
                getIndexes().stream()
                        .filter(index -> index.getDefinition().temporarySeconds() > 0)
                        .toList();
        if (temporary.isEmpty() && idleTimer != null) {
            idleTimer.cancel();
            idleTimer = null;
        }
        long nowNanos = host.getClock().nanoTime();
        for (SearchIndex index : temporary) {
            IndexUsage usage = index.getUsage();
            // A replica follows its primary, and starts to count when it is promoted.
            if (host.isReplica()) {
                usage.resetIdleTime(nowNanos);
            } else if (usage.getIdleNanos(nowNanos)
                    >= TimeUnit.SECONDS.toNanos(index.getDefinition().temporarySeconds())) {
                tryDrop(index);
            }
        }
    }

    /** The server rejects writes while it is paused or loading, so the next check tries again. */
    private void tryDrop(SearchIndex index) {
        try {
            var _ = host.invoke("FT.DROPINDEX", index.getDefinition().name(), "DD");
        } catch (CommandException _) {
            // The index stays idle.
        }
    }

    private Collection<SearchIndex> getIndexes() {
        return Objects.requireNonNull(catalog).get().getIndexes();
    }
}
