package dev.aerie.redis.replication.primary;

import dev.aerie.ae.net.buffer.SendBuffer;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.limits.OutputBufferLimits;
import dev.aerie.redis.core.net.OutputSource;
import dev.aerie.redis.persistence.disk.SpooledOutput;
import dev.aerie.redis.replication.history.ReplicationBacklog;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connected replica: its synchronization state, acknowledged offsets and pending output. */
public final class Replica implements OutputSource {
    /** The phases of a full sync. A partial resynchronization starts in the last. */
    enum State {
        WAITING,
        /** The snapshot is being buffered, because its length must be sent first. */
        BUFFERING,
        SENDING,
        /**
         * A replica detects the EOF mark only at the end of a read, so the stream waits for its
         * ACK.
         */
        LOADING,
        ONLINE
    }

    private static final long MAX_BYTES_PER_ITERATION = 16 << 20;
    private static final long SNAPSHOT_MEMORY_BYTES = 4 << 20;

    private final ReplicaFactory factory;
    private final ReplicaRegistry replicas;
    private final Client client;
    private final Connection connection;
    private final ReplconfOptions options;

    /** True after PSYNC. A replica that used SYNC never sends REPLCONF ACK. */
    private final boolean sendsAcks;

    private State state = State.WAITING;
    private @Nullable SpooledOutput snapshot;
    private @Nullable ReplicaStream stream;
    private boolean usesEofMark;
    private boolean isSnapshotComplete;
    private boolean catchingUp = true;
    private boolean hasAcknowledged;
    private long ackedOffset;
    private long syncedOffset = -1;
    private long lastActivityNanos;

    Replica(
            ReplicaFactory factory,
            ReplicaRegistry replicas,
            Client client,
            ReplconfOptions options,
            boolean sendsAcks) {
        this.factory = factory;
        this.replicas = replicas;
        this.client = client;
        this.options = options;
        this.sendsAcks = sendsAcks;
        connection = Objects.requireNonNull(client.connection());
        lastActivityNanos = factory.clock.nanoTime();
        client.set(Client.Mode.REPLICA, true);
        client.set(Client.Mode.MUTED, true); // a reply would corrupt the replication stream
        connection.setOutputSource(this);
    }

    public String getHost() {
        if (!options.host.isEmpty()) {
            return options.host;
        }
        String address = client.address();
        return address.substring(0, address.lastIndexOf(':')).replaceAll("[\\[\\]]", "");
    }

    public int getPort() {
        return options.port;
    }

    public String getName() {
        return getHost() + ":" + (getPort() == 0 ? "<unknown-replica-port>" : getPort());
    }

    public boolean isOnline() {
        return state == State.ONLINE || state == State.LOADING;
    }

    public long ackedOffset() {
        return ackedOffset;
    }

    /** Returns whether the replica has acknowledged {@code offset}. */
    public boolean hasApplied(long offset) {
        return hasAcknowledged && ackedOffset >= offset;
    }

    boolean hasSyncedToDisk(long offset) {
        return syncedOffset >= offset;
    }

    boolean sendsAcks() {
        return sendsAcks;
    }

    Client client() {
        return client;
    }

    ReplconfOptions options() {
        return options;
    }

    State state() {
        return state;
    }

    int getIoThreadId() {
        return connection.getIoThreadId();
    }

    String getStateName() {
        return isOnline() ? "online" : isSnapshotComplete ? "send_bulk" : "wait_bgsave";
    }

    /** Returns the seconds since its sync request, its last ACK or its last snapshot progress. */
    long getIdleSeconds() {
        return TimeUnit.NANOSECONDS.toSeconds(factory.clock.nanoTime() - lastActivityNanos);
    }

    /** Continues the stream from the position of {@code reader}. */
    void beginPartialResync(ReplicationBacklog.Reader reader) {
        stream = new ReplicaStream(factory.spools, reader);
        state = State.ONLINE;
        catchingUp = false;
    }

    /**
     * Starts a full sync at the current offset, and returns the buffer for its snapshot.
     *
     * @param eofMark the delimiter after the snapshot, or null to send the length first
     */
    SpooledOutput beginSnapshot(ReplicationHistory history, @Nullable String eofMark) {
        if (sendsAcks) {
            client.reply().status("FULLRESYNC " + history.id() + " " + history.getOffset());
        }
        if (options.includesStream) {
            stream =
                    new ReplicaStream(
                            factory.spools, history.backlog().createReader(history.getOffset()));
        }
        snapshot = new SpooledOutput(factory.spools, SNAPSHOT_MEMORY_BYTES);
        state = State.BUFFERING;
        usesEofMark = eofMark != null;
        if (usesEofMark) {
            beginSending("EOF:" + eofMark);
        }
        return snapshot;
    }

    void endSnapshot(long bytes) {
        isSnapshotComplete = true;
        if (state == State.BUFFERING) {
            beginSending(Long.toString(bytes));
        }
        connection.markPending();
    }

    private void beginSending(String header) {
        client.reply().raw(Bytes.of("$" + header + "\r\n"));
        state = State.SENDING;
        lastActivityNanos = factory.clock.nanoTime();
    }

    void acknowledge(long offset, long offsetOnDisk) {
        hasAcknowledged = true;
        ackedOffset = Math.max(ackedOffset, offset);
        syncedOffset = Math.max(syncedOffset, offsetOnDisk);
        lastActivityNanos = factory.clock.nanoTime();
        if (state == State.LOADING) {
            state = State.ONLINE;
        }
    }

    /** Called each second. */
    void runCronTask(int timeoutSeconds) {
        if (state == State.WAITING || state == State.BUFFERING) {
            client.reply().raw(Bytes.of("\n"));
        } else if (getIdleSeconds() > timeoutSeconds && hasTimedOut(timeoutSeconds)) {
            disconnect(
                    "Disconnecting timedout replica ("
                            + (isOnline() ? "streaming" : "full")
                            + " sync): "
                            + getName());
        }
    }

    private boolean hasTimedOut(int timeoutSeconds) {
        if (state == State.SENDING) {
            return getReadyBytes() > 0;
        }
        // While it loads, it sends only empty lines.
        long idleMillis = factory.monotonicClock.millis() - connection.getLastActiveMillis();
        return sendsAcks && (hasAcknowledged || idleMillis > timeoutSeconds * 1_000L);
    }

    /** Schedules pending output for this iteration. Returns whether snapshot data will be sent. */
    boolean scheduleOutput() {
        if (catchingUp) {
            spillExcess();
            IOException failure =
                    snapshot != null && snapshot.failure() != null
                            ? snapshot.failure()
                            : stream != null ? stream.failure() : null;
            if (failure != null) {
                disconnect(
                        "The temporary file for replica "
                                + getName()
                                + " failed: "
                                + Disk.describeFailure(failure));
            }
        }
        boolean hasOutput = getReadyBytes() > 0;
        if (hasOutput) {
            connection.markPending();
        }
        return hasOutput && state == State.SENDING && !connection.isAwaitingWritable();
    }

    /**
     * Spills to disk above the output buffer limit, where Redis would disconnect and sync again.
     */
    private void spillExcess() {
        if (stream == null || replicas.getSpillLimitBytes() == 0 || client.is(Client.Mode.CLOSED)) {
            return;
        }
        OutputBufferLimits.Limit limit = factory.outputLimits.getLimit(client);
        long maxMemoryBytes =
                Math.min(zeroToUnlimited(limit.softBytes()), zeroToUnlimited(limit.hardBytes()));
        long excessBytes = stream.getMemoryBytes() - maxMemoryBytes;
        if (excessBytes <= 0) {
            return;
        }
        if (stream.getDiskBytes() + excessBytes > replicas.getSpillLimitBytes()) {
            disconnect(
                    "Disconnecting replica "
                            + getName()
                            + ": the writes during its sync exceed repl-spill-limit");
            return;
        }
        if (stream.getDiskBytes() == 0) {
            factory.log.notice(
                    "The writes during the sync of replica "
                            + getName()
                            + " exceed client-output-buffer-limit, and are spilled to a temporary file");
        }
        stream.spill(excessBytes);
    }

    private static long zeroToUnlimited(long bytes) {
        return bytes == 0 ? Long.MAX_VALUE : bytes;
    }

    @Override
    public long getReadyBytes() {
        if (state == State.ONLINE) {
            return stream == null ? 0 : stream.size();
        }
        return state == State.SENDING && snapshot != null ? snapshot.size() : 0;
    }

    @Override
    public long sendTo(SendBuffer.Drain drain, long maxBytes) {
        long sent = 0;
        if (state == State.ONLINE && stream != null) {
            sent = stream.sendTo(drain, Math.min(maxBytes, MAX_BYTES_PER_ITERATION));
            catchingUp &= stream.size() > 0;
        } else if (state == State.SENDING && snapshot != null) {
            sent = snapshot.sendTo(drain, Math.min(maxBytes, MAX_BYTES_PER_ITERATION));
            if (sent > 0) {
                lastActivityNanos = factory.clock.nanoTime();
            }
            if (isSnapshotComplete && snapshot.size() == 0 && snapshot.failure() == null) {
                snapshot.close();
                snapshot = null;
                markOnline();
            }
        }
        replicas.addSentBytes(Math.max(sent, 0));
        return sent;
    }

    private void markOnline() {
        state = usesEofMark && !hasAcknowledged ? State.LOADING : State.ONLINE;
        if (options.includesStream) {
            factory.log.notice("Synchronization with replica " + getName() + " succeeded");
            replicas.refreshGoodReplicaCount();
        } else {
            client.closeAfterReply();
        }
    }

    @Override
    public long getHeldBytes() {
        return stream == null ? 0 : stream.getMemoryBytes();
    }

    /** Bytes within {@code repl-backlog-size} do not count against the output buffer limit. */
    @Override
    public long getLimitedBytes() {
        boolean spills = catchingUp && replicas.getSpillLimitBytes() > 0;
        return spills || getHeldBytes() <= replicas.getBacklogCapacityBytes() ? 0 : getHeldBytes();
    }

    void disconnect(String reason) {
        if (!client.is(Client.Mode.CLOSED)) {
            factory.log.warning(reason);
            client.close();
        }
    }

    void releaseBuffers() {
        if (snapshot != null) {
            snapshot.close();
            snapshot = null;
        }
        if (stream != null) {
            stream.close();
            stream = null;
        }
    }
}
