package dev.aerie.redis.core.client;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.propagation.PropagationSink;
import dev.aerie.redis.core.propagation.WriteAuthor;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.protocol.OutputBuffer;
import dev.aerie.redis.protocol.RespWriter;
import dev.aerie.redis.store.Database;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The session of one client: its user, selected database, modes and output buffer. */
public final class Client implements WriteAuthor {
    /** The client flags that the processor checks and CLIENT LIST shows. */
    public enum Mode {
        UNAUTHENTICATED,
        /** Its user lacks some permission, so each command is checked against the ACL. */
        RESTRICTED,
        MULTI,
        SUBSCRIBER,
        MONITOR,
        TRACKING,
        /** A replica of this server. */
        REPLICA,
        /** The primary that this server follows. */
        PRIMARY,
        /** Its next command, or transaction, may use a cluster slot that is being imported. */
        ASKING,
        /** It has sent READONLY, so a cluster replica serves its reads without a redirection. */
        READONLY,
        /** It has sent CLIENT CAPA redirect, so a replica redirects it to the primary. */
        FOLLOWS_REDIRECTS,
        NO_TOUCH,
        NO_EVICT,
        /**
         * It may send internal commands: it is a cluster node, or has sent DEBUG
         * MARK-INTERNAL-CLIENT.
         */
        INTERNAL,
        /** Its replies are dropped. */
        MUTED,
        /** It is blocked or paused, and none of its further commands run meanwhile. */
        SUSPENDED,
        /** It runs no more commands, and is closed once its replies are sent. */
        CLOSING,
        CLOSED;

        private int getMask() {
            return 1 << ordinal();
        }
    }

    /** The key of one feature's per-client state. See {@link ClientRegistry#createSlot}. */
    public static final class Slot<T> {
        private final int index;
        private final Class<T> type;

        Slot(int index, Class<T> type) {
            this.index = index;
            this.type = type;
        }
    }

    /** The attributes set by CLIENT SETINFO. */
    public record Library(String name, String version) {
        private static final Library UNKNOWN = new Library("", "");
    }

    private static final int NOT_RUNNABLE =
            Mode.SUSPENDED.getMask() | Mode.CLOSING.getMask() | Mode.CLOSED.getMask();
    private static final Object[] EMPTY_SLOTS = {};

    private final ClientRegistry registry;
    private final ClientBuffers buffers;
    private final CallContext context;
    private final long id;
    private final long createdMillis;
    private final OutputBuffer output;
    private final RespWriter reply;
    private @Nullable Connection connection;
    private @Nullable Object[] slots = EMPTY_SLOTS;
    private @Nullable OutputBuffer heldPushes;
    private @Nullable AclUser user;
    private @Nullable CommandEntry lastCommand;
    private Database database;
    private int modes;
    private long fileOffset;
    private long replicaOffset;
    private String name = "";
    private Library library = Library.UNKNOWN;
    private long chargedBytes;
    private long sharedBytes;
    private long commandCount;

    Client(
            long id,
            long createdMillis,
            Database database,
            ClientRegistry registry,
            ClientBuffers buffers,
            CallContext context) {
        this.id = id;
        this.createdMillis = createdMillis;
        this.database = database;
        this.registry = registry;
        this.buffers = buffers;
        this.context = context;
        output = buffers.createOutput(this);
        reply = buffers.createWriter(output);
    }

    /** Returns the client that makes {@code call}. */
    public static Client of(Call call) {
        return ((Invocation) call).client();
    }

    public long id() {
        return id;
    }

    /** In {@link MonotonicClock}. */
    public long createdMillis() {
        return createdMillis;
    }

    /** Null for an internal client, which has no socket. */
    public @Nullable Connection connection() {
        return connection;
    }

    void attachConnection(Connection socket) {
        connection = socket;
    }

    /** Whether the client is on this machine. */
    boolean isLocal() {
        return connection == null || connection.endpoints().isLocal();
    }

    /** The peer's {@code ip:port}, or the Unix socket's {@code path:0}. */
    public String address() {
        return connection == null ? "" : connection.endpoints().formatRemote();
    }

    public String localAddress() {
        return connection == null ? "" : connection.endpoints().formatLocal();
    }

    public boolean is(Mode mode) {
        return (modes & mode.getMask()) != 0;
    }

    public void set(Mode mode, boolean enabled) {
        modes = enabled ? modes | mode.getMask() : modes & ~mode.getMask();
    }

    /** Whether the client's next command may run now. */
    public boolean isRunnable() {
        return (modes & NOT_RUNNABLE) == 0;
    }

    public <T> @Nullable T get(Slot<T> slot) {
        return slot.index < slots.length ? slot.type.cast(slots[slot.index]) : null;
    }

    public <T> void put(Slot<T> slot, @Nullable T state) {
        if (slot.index >= slots.length) {
            if (state == null) {
                return;
            }
            slots = Arrays.copyOf(slots, slot.index + 1);
        }
        slots[slot.index] = state;
    }

    public Database database() {
        return database;
    }

    public void selectDatabase(Database newDatabase) {
        database = newDatabase;
    }

    /** Null for an internal client, which may do everything. */
    public @Nullable AclUser user() {
        return user;
    }

    public void setUser(@Nullable AclUser user) {
        this.user = user;
    }

    /** Empty if it has none. */
    public String name() {
        return name;
    }

    public void setName(String name) {
        this.name = name;
    }

    public Library library() {
        return library;
    }

    public void setLibrary(Library library) {
        this.library = library;
    }

    /** Adds {@code bytes}, which are negative for a release, to the client's accounted memory. */
    public void chargeBytes(long bytes) {
        chargedBytes += bytes;
        registry.chargeBytes(bytes);
    }

    /**
     * As {@link #chargeBytes}, for a name that other clients may hold too. The caller charges it to
     * the total once, with {@link ClientRegistry#chargeSharedBytes}.
     */
    public void chargeSharedBytes(long bytes) {
        sharedBytes += bytes;
    }

    long getSharedBytes() {
        return sharedBytes;
    }

    public long chargedBytes() {
        return chargedBytes;
    }

    /**
     * The {@linkplain PropagationSink#offset offset} that the target had after the client's last
     * write.
     */
    public long getWriteOffset(PropagationSink.Target target) {
        return target == PropagationSink.Target.FILE ? fileOffset : replicaOffset;
    }

    @Override
    public void setWriteOffset(PropagationSink.Target target, long offset) {
        if (target == PropagationSink.Target.FILE) {
            fileOffset = offset;
        } else if (target == PropagationSink.Target.REPLICAS) {
            replicaOffset = offset;
        }
    }

    /** Returns the number of completed commands, with those of its scripts and transactions. */
    public long getCommandCount() {
        return commandCount;
    }

    public void countCommand() {
        commandCount++;
    }

    public @Nullable CommandEntry lastCommand() {
        return lastCommand;
    }

    public void setLastCommand(@Nullable CommandEntry entry) {
        if (lastCommand != entry) {
            lastCommand = entry;
        }
    }

    /** Keeps an argument of the running command out of the slow log and MONITOR. */
    public void redact(int argumentIndex) {
        Invocation running = context.current();
        if (running != null) {
            running.redact(argumentIndex);
        }
    }

    public OutputBuffer output() {
        return output;
    }

    public boolean isResp3() {
        return reply.isResp3();
    }

    /** Returns the writer for the reply to the client's own command, and schedules a flush. */
    public RespWriter reply() {
        if (connection != null) {
            connection.markPending();
        }
        return reply;
    }

    /** Writes the reply to a blocked command, unless the client is muted or closed. */
    public void writeDeferredReply(Consumer<? super RespWriter> replyWriter) {
        if (!is(Mode.MUTED) && !is(Mode.CLOSED)) {
            replyWriter.accept(reply());
        }
    }

    /**
     * Returns the writer for a push message. While the client's own command runs, push messages are
     * buffered until its reply is complete.
     */
    public RespWriter push() {
        if (context.runningClient() != this || is(Mode.CLOSED)) {
            return reply();
        }
        if (heldPushes == null) {
            heldPushes = new OutputBuffer(buffers.getChunkPool(), this::reserveHeldPushes);
        }
        var writer = buffers.createWriter(heldPushes);
        writer.setResp3(isResp3());
        return writer;
    }

    private void reserveHeldPushes() {
        if (heldPushes != null) {
            buffers.reservePushChunk(this, heldPushes);
        }
    }

    /** Appends the push messages that were buffered during the client's command to its output. */
    public void releasePushes() {
        OutputBuffer held = heldPushes;
        if (held != null) {
            heldPushes = null;
            held.moveTo(output);
            held.release();
        }
    }

    /** Runs no more of the client's commands, and closes it once its replies are sent. */
    public void closeAfterReply() {
        set(Mode.CLOSING, true);
        if (connection != null) {
            connection.markPending();
        }
    }

    /** Closes the client and drops its unsent replies. It is safe to call at any time. */
    public void close() {
        registry.closeClient(this);
    }
}
