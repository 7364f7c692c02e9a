package dev.aerie.redis.cluster.bus;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.protocol.Network;
import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.wire.Message;
import dev.aerie.redis.cluster.wire.MessageEncoder;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.listener.ListeningSockets;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.net.Dialer;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The listening socket and the links of the cluster bus, served by the server's event loop. */
public final class BusSockets implements Network {
    private static final int HANDLES_PER_STEP = 64;

    /**
     * The send queue limit of a link whose peer is not a known node. Such a link is also closed
     * after at most twice {@link #UNKNOWN_NODE_TIMEOUT}.
     */
    private static final int UNKNOWN_NODE_SEND_LIMIT_BYTES = 1 << 20;

    private static final Duration UNKNOWN_NODE_TIMEOUT = Duration.ofSeconds(30);

    final EventLoop loop;
    final Listeners listeners;
    final Dialer dialer;
    final ServerTls tls;
    final Store store;
    private final Setting<Long> sendLimitBytes;
    final Log log;

    private final Set<SocketLink> links = new HashSet<>();
    private final ArrayDeque<SocketLink> pending = new ArrayDeque<>();

    @SuppressWarnings("NullAway.Init") // set during wiring
    private ClusterProtocol protocol;

    private IntSupplier boundPort = () -> 0;
    private int reservedHandles;
    private long overflowCount;
    private int droppedType = -1;
    private boolean disabled;

    // A message for many links is encoded once, and they share its bytes.
    private @Nullable Message lastMessage;
    private byte[] lastEncoding = {};

    public BusSockets(
            EventLoop loop,
            Listeners listeners,
            Dialer dialer,
            ServerTls tls,
            Store store,
            Setting<Long> sendLimitBytes,
            Log log) {
        this.loop = loop;
        this.listeners = listeners;
        this.dialer = dialer;
        this.tls = tls;
        this.store = store;
        this.sendLimitBytes = sendLimitBytes;
        this.log = log;
    }

    /** Sets the receiver of messages. It sends through this object, so it is created later. */
    public void setProtocol(ClusterProtocol protocol) {
        this.protocol = protocol;
    }

    /**
     * Adds the bus port to the server's listeners, which read {@code configuredPort} when they
     * bind.
     */
    public void addPort(IntSupplier configuredPort) {
        var sockets =
                new ListeningSockets(
                        loop, log, "a cluster link", handle -> createLink().adopt(handle));
        boundPort = listeners.addPeerPort("cluster", configuredPort, sockets, links::size);
    }

    public void register(
            InfoRegistry info,
            Cron cron,
            IncrementalTaskRunner tasks,
            Lifecycle lifecycle,
            MemoryAccounting memory) {
        tasks.add(() -> {
            flush();
            return false;
        });
        lifecycle.onStop(() -> List.copyOf(links).forEach(SocketLink::close));
        memory.add("cluster.links", this::getBufferBytes);
        cron.schedule(
                UNKNOWN_NODE_TIMEOUT,
                "close cluster links of unknown nodes",
                () -> List.copyOf(links).forEach(SocketLink::closeIfPeerUnknown));
        info.onReset(() -> overflowCount = 0);
    }

    public int getPort() {
        return boundPort.getAsInt();
    }

    /** How many links were closed for {@code cluster-link-sendbuf-limit}. */
    public long getOverflowCount() {
        return overflowCount;
    }

    /** For tests: drops received messages whose type is {@code number}; -1 drops none. */
    public void dropMessageType(int number) {
        droppedType = number;
    }

    /** Closes all links, and ignores all further messages. */
    public void disable() {
        disabled = true;
        List.copyOf(links).forEach(SocketLink::close);
    }

    @Override
    public Link connect(String ip, int busPort) {
        SocketLink link = createLink();
        try {
            link.connect(new InetSocketAddress(InetAddress.ofLiteral(ip), busPort));
        } catch (IllegalArgumentException _) {
            Thread.startVirtualThread(() -> resolve(link, ip, busPort));
        }
        return link;
    }

    /** Off the loop, since a name server can take seconds. */
    private void resolve(SocketLink link, String name, int busPort) {
        var address = new InetSocketAddress(name, busPort);
        try {
            loop.execute(() -> link.connect(address));
        } catch (RejectedExecutionException _) {
            // The server has stopped meanwhile.
        }
    }

    /** Grows the loop's set size with the links, so that they do not count against maxclients. */
    private SocketLink createLink() {
        if (links.size() >= reservedHandles) {
            reservedHandles += HANDLES_PER_STEP;
            loop.resize(
                    (int) Math.min((long) loop.setSize() + HANDLES_PER_STEP, loop.maxSetSize()));
        }
        var link = new SocketLink(this);
        links.add(link);
        return link;
    }

    /** Sends what has been queued, and reports the links that have broken. */
    public void flush() {
        lastMessage = null;
        lastEncoding = Bytes.EMPTY.array();
        for (SocketLink link; (link = pending.poll()) != null; ) {
            link.flush();
            if (sendLimitBytes.get() > 0 && link.unsentBytes() > sendLimitBytes.get()) {
                overflowCount++;
                log.warning(
                        "Closing the cluster link to "
                                + link.peer
                                + ", whose "
                                + link.unsentBytes()
                                + " unsent bytes exceed cluster-link-sendbuf-limit");
                link.fail("the send queue exceeds cluster-link-sendbuf-limit");
            } else if (link.peer == null && link.unsentBytes() > UNKNOWN_NODE_SEND_LIMIT_BYTES) {
                link.fail("the send queue to an unknown node exceeds 1 MB");
            }
        }
    }

    public int getLinkCount() {
        return links.size();
    }

    public long getBufferBytes() {
        return links.stream().mapToLong(SocketLink::getBufferBytes).sum();
    }

    boolean isSecure() {
        return tls.securesCluster();
    }

    byte[] encode(Message message) {
        if (message != lastMessage) {
            lastEncoding = MessageEncoder.encode(message, isSecure());
            lastMessage = message;
        }
        return lastEncoding;
    }

    void schedule(SocketLink link) {
        pending.add(link);
    }

    void receive(SocketLink link, Message message) {
        if (!disabled && message.type().ordinal() != droppedType) {
            protocol.receive(link, message);
        }
    }

    /** Flushes replies at once, since no loop iteration ends during a slow script. */
    void afterReceiving() {
        if (!disabled) {
            protocol.commitChanges();
            flush();
        }
    }

    void onClosed(SocketLink link, boolean unexpectedly) {
        links.remove(link);
        if (unexpectedly) {
            protocol.onClosed(link);
        }
    }
}
