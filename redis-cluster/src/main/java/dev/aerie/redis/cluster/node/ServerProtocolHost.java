package dev.aerie.redis.cluster.node;

import dev.aerie.redis.cluster.protocol.ProtocolHost;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.pubsub.PubSub;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.Replication;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Gives the cluster protocol access to the server's disk, keys, subscribers and replication. */
final class ServerProtocolHost implements ProtocolHost {
    /** Receives the protocol's events. It needs the protocol, so it is created later. */
    interface Listener {
        /** While {@code isMidCommand}, neither the data nor the role may change. */
        void onTopologyChanged(boolean isMidCommand);

        /** The node's state could not be saved, so it must neither serve nor vote any more. */
        void onSaveFailed();

        /** Writes are about to be paused, so that a replica can replace this node. */
        void onManualFailover();
    }

    private final ClusterConfigFile file;
    private final Replication replication;
    private final SlotKeys keys;
    private final PubSub pubSub;
    private final CallContext context;
    private final Lifecycle lifecycle;
    private final Log log;

    @SuppressWarnings("NullAway.Init") // set during wiring
    private Listener listener;

    private boolean administering;

    ServerProtocolHost(
            ClusterConfigFile file,
            Replication replication,
            SlotKeys keys,
            PubSub pubSub,
            CallContext context,
            Lifecycle lifecycle,
            Log log) {
        this.file = file;
        this.replication = replication;
        this.keys = keys;
        this.pubSub = pubSub;
        this.context = context;
        this.lifecycle = lifecycle;
        this.log = log;
    }

    void setListener(Listener listener) {
        this.listener = listener;
    }

    /** Sets whether the running command is an operator's change, which takes effect at once. */
    void setAdministering(boolean administering) {
        this.administering = administering;
    }

    /** As {@link #save}, but a failure does not stop the server. */
    void saveOrThrow(String text) throws IOException {
        file.save(text);
    }

    /** The bus is also served in the middle of a slow script, whose data must stay as it is. */
    private boolean isMidCommand() {
        return context.current() != null && !administering;
    }

    @Override
    public void save(String text) {
        try {
            file.save(text);
        } catch (IOException e) {
            listener.onSaveFailed();
            lifecycle.abort(
                    new IOException(
                            "Can't update the cluster config file: " + Disk.describeFailure(e), e));
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void reconfigure() {
        listener.onTopologyChanged(isMidCommand());
    }

    @Override
    public long getReplicationOffset() {
        return replication.getOffset();
    }

    @Override
    public long getDataAgeMillis() {
        return replication.getDataAgeMillis();
    }

    @Override
    public boolean hasDiverged() {
        return replication.hasDiverged();
    }

    @Override
    public boolean pauseWrites() {
        if (isMidCommand()) {
            return false;
        }
        listener.onManualFailover();
        replication.pauseStream(this);
        return true;
    }

    @Override
    public void resumeWrites() {
        replication.resumeStream(this);
    }

    @Override
    public void deleteKeys(Slots slots) {
        keys.scheduleDeletion(slots);
    }

    @Override
    public void deliver(Body.Publication message, boolean toShard) {
        if (toShard) {
            pubSub.publishToShard(message.channel(), message.payload());
        } else {
            pubSub.publish(message.channel(), message.payload());
        }
    }

    @Override
    public void log(String event) {
        log.notice(event);
    }

    @Override
    public void logVerbose(String event) {
        log.verbose(event);
    }
}
