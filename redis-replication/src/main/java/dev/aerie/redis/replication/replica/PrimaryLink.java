package dev.aerie.redis.replication.replica;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A replica's link to its primary. It keeps one {@link PrimarySession} running, and reconnects with
 * a backoff after any failure. It runs between commands, one slice per iteration.
 */
public final class PrimaryLink {
    /** Receives the link's events. */
    public interface Observer {
        /** The primary has answered PSYNC. */
        void onPsyncReply(boolean accepted);

        /** The replication id has changed. */
        void onHistoryChanged();
    }

    private static final long MIN_RETRY_NANOS = 100_000_000;
    private static final long MAX_RETRY_NANOS = 1_000_000_000;
    private static final long NEVER = Long.MAX_VALUE;

    private final PrimarySession.Factory sessions;
    private final ReplicationHistory history;
    private final Startup startup;
    private final BooleanSupplier isDiskFailing;
    private final Setting<Integer> timeoutSeconds;
    private final Clock clock;
    private final Log log;
    private final DivergenceState divergence = new DivergenceState();
    private final LinkStatistics statistics;
    private final PrimarySession.Listener sessionListener = new SessionListener();

    @SuppressWarnings("NullAway.Init") // set during wiring
    private Observer observer;

    private @Nullable PrimaryAddress address;
    private @Nullable PrimarySession session;
    private boolean isFailover;
    private int database;
    private int failedAttempts;
    private long retryNanos;
    private long downSinceNanos = NEVER;

    /** While {@code isDiskFailing}, the link stays down. */
    PrimaryLink(
            PrimarySession.Factory sessions,
            ReplicationHistory history,
            Startup startup,
            BooleanSupplier isDiskFailing,
            Setting<Integer> timeoutSeconds,
            Clock clock,
            Log log) {
        this.sessions = sessions;
        this.history = history;
        this.startup = startup;
        this.isDiskFailing = isDiskFailing;
        this.timeoutSeconds = timeoutSeconds;
        this.clock = clock;
        this.log = log;
        statistics = new LinkStatistics(clock);
    }

    void register(
            Cron cron, IncrementalTaskRunner tasks, Lifecycle lifecycle, MemoryAccounting memory) {
        tasks.add(this::runIterationTask);
        cron.schedule(Duration.ofSeconds(1), "the link to the primary", this::runCronTask);
        memory.addUncounted(
                "clients.master",
                () -> session == null ? 0 : session.getSocket().input().capacity());
        lifecycle.onStop(this::closeSession);
    }

    public void setObserver(Observer observer) {
        this.observer = observer;
    }

    /**
     * Replicates from {@code primary}. If {@code requestsFailover}, PSYNC promotes that server
     * first.
     */
    public void connect(PrimaryAddress primary, boolean requestsFailover) {
        closeSession();
        downSinceNanos = NEVER;
        statistics.onPrimaryChanged(true);
        address = primary;
        isFailover = requestsFailover;
        failedAttempts = 0;
        retryNanos = clock.nanoTime();
    }

    public void disconnect() {
        closeSession();
        statistics.onPrimaryChanged(false);
        address = null;
        downSinceNanos = NEVER;
        divergence.clearError();
    }

    /** Returns what this replica could not apply since its last sync, or null. */
    public @Nullable String getApplyError() {
        return divergence.getError();
    }

    /** Null on a primary. */
    public @Nullable PrimaryAddress getAddress() {
        return address;
    }

    public boolean isUp() {
        StreamApplier applier = getApplier();
        return applier != null && !applier.client().is(Client.Mode.CLOSED);
    }

    public boolean isDownloading() {
        return getLoader() != null;
    }

    /** Returns the database that the replication stream has selected. */
    public int getDatabase() {
        StreamApplier applier = getApplier();
        return applier == null ? database : applier.client().database().index();
    }

    public void setDatabase(int index) {
        database = index;
    }

    /**
     * Returns the time since the last data from the primary, or the largest long if none has come.
     */
    public long getDataAgeMillis() {
        if (session != null && isUp()) {
            return session.getSocket().getIdleNanos() / 1_000_000;
        }
        return downSinceNanos == NEVER ? NEVER : (clock.nanoTime() - downSinceNanos) / 1_000_000;
    }

    /** Returns the link state that ROLE reports. */
    public String getStateName() {
        if (session == null) {
            return "connect";
        }
        if (isUp()) {
            return "connected";
        }
        return isDownloading()
                ? "sync"
                : session.getSocket().isConnected() ? "handshake" : "connecting";
    }

    public void addInfoFields(InfoFields fields, PrimaryAddress primary) {
        PrimarySocket socket = session == null ? null : session.getSocket();
        FullSyncLoader loader = getLoader();
        long idleSeconds =
                socket == null ? -1 : TimeUnit.NANOSECONDS.toSeconds(socket.getIdleNanos());
        fields.add("master_host", primary.host())
                .add("master_port", primary.port())
                .add("master_link_status", isUp() ? "up" : "down")
                .add("master_last_io_seconds_ago", isUp() ? idleSeconds : -1)
                .add("master_sync_in_progress", loader != null ? 1 : 0)
                .add(
                        "slave_read_repl_offset",
                        history.getOffset()
                                + (socket != null && isUp() ? socket.input().size() : 0))
                .add("slave_repl_offset", history.getOffset());
        statistics.addInfoFields(fields, isUp());
        String error = getApplyError();
        if (error != null) {
            fields.add("replica_apply_error", error.replaceAll("[^ -~]", "?"));
        }
        if (loader != null) {
            loader.addInfoFields(fields);
            fields.add("master_sync_last_io_seconds_ago", idleSeconds);
        }
        if (!isUp()) {
            fields.add(
                    "master_link_down_since_seconds",
                    downSinceNanos == NEVER ? -1 : getDataAgeMillis() / 1_000);
        }
    }

    private @Nullable StreamApplier getApplier() {
        return session == null ? null : session.getApplier();
    }

    private @Nullable FullSyncLoader getLoader() {
        return session == null ? null : session.getLoader();
    }

    private boolean runIterationTask() {
        if (session == null) {
            if (address != null) {
                connectIfDue(address);
            }
            return false;
        }
        try {
            return session.advance(sessionListener);
        } catch (ApplyException e) {
            handleDivergence(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            handleFailure(String.valueOf(e.getMessage()));
        } catch (StreamApplier.MalformedStreamException e) {
            forceFullSync("The replication stream is malformed: " + e.getMessage());
        } catch (RuntimeException | VirtualMachineError e) {
            log.warning("Replication failed", e);
            handleDivergence(log.userData(e));
        }
        return true;
    }

    private void connectIfDue(PrimaryAddress primary) {
        if (startup.whenReady().isDone()
                && clock.nanoTime() - retryNanos >= 0
                && !isDiskFailing.getAsBoolean()) {
            log.notice("Connecting to MASTER " + primary);
            statistics.onConnecting();
            session = sessions.startSession(primary, failedAttempts, isFailover);
        }
    }

    private void runCronTask() {
        if (session == null) {
            return;
        }
        StreamApplier applier = session.getApplier();
        if (TimeUnit.NANOSECONDS.toSeconds(session.getSocket().getIdleNanos())
                > timeoutSeconds.get()) {
            handleFailure(
                    "MASTER timeout: no data received for more than "
                            + timeoutSeconds.get()
                            + " seconds (repl-timeout)");
        } else if (isDiskFailing.getAsBoolean()) {
            handleFailure(
                    "Replication is suspended while writes to disk fail; see replica-ignore-disk-write-errors");
        } else if (applier != null) {
            applier.runCronTask();
        }
    }

    private void handleDivergence(String cause) {
        forceFullSync(cause);
        long now = clock.nanoTime();
        long delayNanos = divergence.recordError(cause, now);
        retryNanos = now + delayNanos;
        log.warning(
                "This replica is excluded from failovers until a full sync succeeds. The next attempt is in "
                        + TimeUnit.NANOSECONDS.toSeconds(delayNanos)
                        + " s");
    }

    /** Invalidates the history, since the dataset may no longer match the offset. */
    private void forceFullSync(String cause) {
        if (getApplier() != null) {
            observer.onHistoryChanged();
            history.invalidate();
        }
        handleFailure(cause);
    }

    private void handleFailure(String cause) {
        if (session == null) {
            return;
        }
        long now = clock.nanoTime();
        // A link that breaks as soon as it is up must not be retried without a pause.
        boolean wasStable =
                getApplier() != null
                        && (downSinceNanos == NEVER || now - downSinceNanos > MIN_RETRY_NANOS);
        retryNanos =
                now
                        + (wasStable
                                ? 0
                                : Math.min(
                                        MIN_RETRY_NANOS << Math.min(failedAttempts, 4),
                                        MAX_RETRY_NANOS));
        if (getApplier() != null) {
            downSinceNanos = now;
            statistics.onLinkDown();
            log.warning("Connection with master lost. " + cause);
        } else {
            failedAttempts++;
            log.warning("Cannot sync with MASTER " + address + ". " + cause);
        }
        closeSession();
    }

    private void closeSession() {
        database = getDatabase();
        if (session != null) {
            session.close();
            session = null;
        }
    }

    private final class SessionListener implements PrimarySession.Listener {
        @Override
        public void onPsyncReply(boolean accepted) {
            isFailover = false;
            observer.onPsyncReply(accepted);
        }

        @Override
        public void onHistoryChanged() {
            observer.onHistoryChanged();
        }

        @Override
        public int getResumeDatabase() {
            return database;
        }

        @Override
        public void onStreamStarted() {
            statistics.onLinkUp();
            failedAttempts = 0;
            divergence.clearError();
        }
    }
}
