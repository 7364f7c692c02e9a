package dev.aerie.redis.replication.replica;

import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.rdb.RdbReader;
import dev.aerie.redis.replication.history.RdbReplicationInfo;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One connection to the primary, through its phases: the handshake, a full sync if one is needed,
 * and the command stream. {@link PrimaryLink} replaces it after any failure.
 */
final class PrimarySession {
    /** Starts sessions. */
    @FunctionalInterface
    interface Factory {
        /**
         * Starts to connect to {@code address}.
         *
         * @param isFailover whether PSYNC tells that server to become the primary first
         */
        PrimarySession startSession(PrimaryAddress address, int attempt, boolean isFailover);
    }

    /** The session's owner. */
    interface Listener {
        /** The primary has answered PSYNC. The listener may close the session. */
        void onPsyncReply(boolean accepted);

        /** The replication id has changed. */
        void onHistoryChanged();

        /** Returns the database in which a partial resynchronization continues. */
        int getResumeDatabase();

        void onStreamStarted();
    }

    private final PrimarySocket socket;
    private final Handshake handshake;
    private final FullSyncLoader.Factory loaders;
    private final StreamApplier.Factory appliers;
    private final ReplicationHistory history;
    private final Log log;
    private @Nullable FullSyncLoader loader;
    private @Nullable StreamApplier applier;

    PrimarySession(
            PrimarySocket socket,
            Handshake handshake,
            FullSyncLoader.Factory loaders,
            StreamApplier.Factory appliers,
            ReplicationHistory history,
            Log log) {
        this.socket = socket;
        this.handshake = handshake;
        this.loaders = loaders;
        this.appliers = appliers;
        this.history = history;
        this.log = log;
    }

    PrimarySocket getSocket() {
        return socket;
    }

    /** Returns the loader during a full sync, and otherwise null. */
    @Nullable FullSyncLoader getLoader() {
        return loader;
    }

    /** Returns the applier once the stream has started, and null before. */
    @Nullable StreamApplier getApplier() {
        return applier;
    }

    /** Works for about a millisecond, and returns whether it can continue without more input. */
    boolean advance(Listener listener) throws IOException {
        boolean more =
                applier != null
                        ? applier.advance()
                        : loader != null
                                ? advanceFullSync(loader, listener)
                                : advanceHandshake(listener);
        boolean needsBytes = !more && (loader == null || !loader.isWaitingForDisk());
        socket.setReadPaused(!needsBytes);
        IOException failure = socket.failure();
        if (needsBytes && failure != null) {
            throw failure;
        }
        return more;
    }

    private boolean advanceHandshake(Listener listener) throws IOException {
        Handshake.PsyncReply psyncReply = handshake.processReplies();
        if (psyncReply == null) {
            return false;
        }
        listener.onPsyncReply(!(psyncReply instanceof Handshake.Rejection));
        switch (psyncReply) {
            case Handshake.Rejection(String reply) ->
                    throw new IOException("The primary rejected PSYNC: " + reply);
            case Handshake.FullResync full -> {
                log.notice("Full resync from master: " + full.id() + ":" + full.offset());
                loader = loaders.createLoader(socket.input(), full);
            }
            case Handshake.PartialResync(String id) -> {
                log.notice("Successful partial resynchronization with master.");
                if (!id.equals(history.id())) {
                    history.shiftId(id);
                    listener.onHistoryChanged();
                }
                startStream(listener.getResumeDatabase(), listener);
            }
        }
        return true;
    }

    private boolean advanceFullSync(FullSyncLoader running, Listener listener) throws IOException {
        RdbReader.Progress progress = running.loadSlice();
        if (progress == RdbReader.Progress.DONE) {
            RdbReplicationInfo position = running.getReplicationInfo();
            running.storeSnapshot();
            running.close();
            loader = null;
            listener.onHistoryChanged();
            history.startNewHistory(position.id(), position.offset());
            log.notice("MASTER <-> REPLICA sync: Finished with success");
            startStream(position.database(), listener);
        }
        return progress != RdbReader.Progress.NEEDS_INPUT;
    }

    private void startStream(int database, Listener listener) {
        applier = appliers.createApplier(socket, database);
        listener.onStreamStarted();
    }

    void close() {
        if (applier != null) {
            applier.client().close();
        }
        if (loader != null) {
            loader.close();
        }
        socket.close();
    }
}
