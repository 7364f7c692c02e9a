package dev.aerie.redis.core.listener;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientConnector;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.net.Endpoints;
import dev.aerie.redis.core.net.IoThreads;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.function.IntSupplier;

/** Accepts connections, and enforces {@code maxclients} and {@code protected-mode}. */
public final class Acceptor {
    /** Handles that are not clients': listeners, and sockets that are being rejected or closed. */
    private static final int RESERVED_HANDLES = 32;

    /** Descriptors for saves, rewrites, temporary files and the log. */
    private static final int RESERVED_FILES = 32;

    private static final Bytes MAX_CLIENTS_ERROR =
            Bytes.of("-ERR max number of clients reached\r\n");
    private static final String PROTECTED_MODE_ERROR =
            "DENIED Aerie is running in protected mode: the default user has no password, so only clients on the"
                    + " same machine may connect. To accept others, set a password with requirepass or an ACL, or, on"
                    + " a network that you trust, turn protected-mode off in the configuration or with CONFIG SET.";

    private final IoThreads ioThreads;
    private final ClientConnector connector;
    private final Log log;
    private final ClientRegistry clients;
    private final AccessControl access;

    /** The loop that accepts, which may be an I/O thread's. */
    private final EventLoop loop;

    private final Setting<Integer> maxClients;
    private final Setting<Boolean> protectedMode;
    private final Setting<Integer> keepAliveSeconds;
    private final Counter receivedCount;
    private final Counter rejectedCount;

    /** The number of sockets that the open-files limit allows. */
    private int socketCapacity;

    private IntSupplier peerLinks = () -> 0;

    public Acceptor(
            IoThreads ioThreads,
            ClientConnector connector,
            ClientRegistry clients,
            AccessControl access,
            SettingRegistry settings,
            InfoRegistry info,
            Log log) {
        this.ioThreads = ioThreads;
        this.connector = connector;
        this.log = log;
        this.clients = clients;
        this.access = access;

        loop = ioThreads.getAcceptingLoop();
        maxClients =
                Setting.ofInt("maxclients", 10_000, 1, Integer.MAX_VALUE - RESERVED_HANDLES)
                        .summary("The maximum number of connected clients.")
                        .declareIn(settings);
        protectedMode =
                Setting.ofBoolean("protected-mode", true)
                        .summary(
                                "Rejects clients from other hosts while the default user has no password.")
                        .declareIn(settings);
        keepAliveSeconds =
                Setting.ofInt("tcp-keepalive", 300, 0, Integer.MAX_VALUE)
                        .summary("The idle seconds after which TCP probes a client; 0 for never.")
                        .declareIn(settings);
        receivedCount = info.counter("stats", "total_connections_received");
        rejectedCount = info.counter("stats", "rejected_connections");
        info.section(
                "clients",
                fields ->
                        fields.add("connected_clients", clients.count())
                                .add("maxclients", maxClients.get()));
        maxClients.onChange(this::ensureCapacity);
    }

    /** Lowers {@code maxclients} to what the backend and the open-files limit can hold. */
    void adjustMaxClients() throws IOException {
        socketCapacity = FileDescriptorLimit.getAvailableCount() - RESERVED_FILES;
        int clientLimit = getClientCapacity();
        if (clientLimit < 1) {
            throw new IOException(
                    "The open-files limit leaves no file descriptors for clients. Raise it with 'ulimit -n'.");
        }
        if (maxClients.get() > clientLimit) {
            log.warning(
                    "maxclients has been reduced to %d, which is all that the %s backend can hold under the current open-files limit"
                            .formatted(clientLimit, loop.backendName()));
            maxClients.assign(clientLimit, maxClients.isExplicit());
        }
        ensureCapacity(maxClients.get());
    }

    private int getClientCapacity() {
        return Math.min(loop.maxSetSize(), socketCapacity) - RESERVED_HANDLES;
    }

    private void ensureCapacity(int clientCount) {
        if (clientCount > getClientCapacity()) {
            throw new SettingException(
                    "The operating system is not able to handle the specified number of clients, try with "
                            + getClientCapacity());
        }
        EventLoop commandLoop = ioThreads.getCommandLoop();
        commandLoop.resize(Math.max(commandLoop.setSize(), clientCount + RESERVED_HANDLES));
    }

    /** Counts {@code links} to other servers against the file descriptors for clients. */
    void shareDescriptorsWith(IntSupplier links) {
        peerLinks = links;
    }

    ListenerBinder createClientBinder(Transport.Factory wrapper) {
        var sockets =
                new ListeningSockets(
                        loop, log, "client connection", handle -> prepareSocket(handle, wrapper));
        return new ListenerBinder() {
            @Override
            public int listen(SocketAddress address, int backlog) throws IOException {
                return ioThreads.runOnAcceptingLoop(() -> sockets.listen(address, backlog));
            }

            @Override
            public int getPort(int listener) throws IOException {
                return ioThreads.runOnAcceptingLoop(() -> sockets.getPort(listener));
            }

            @Override
            public void close(int listener) throws IOException {
                ioThreads.runOnAcceptingLoop(() -> {
                    sockets.close(listener);
                    return listener;
                });
            }
        };
    }

    boolean isDeniedByProtectedMode(Endpoints endpoints) {
        return protectedMode.get() && !endpoints.isLocal() && !access.isDefaultPasswordRequired();
    }

    /** Logs Redis's warning verbatim, since alerting rules match it. */
    void warnIfUnauthenticated(boolean bindsAllInterfaces) {
        if (access.isDefaultLoginOpen()) {
            boolean isExposed = bindsAllInterfaces && !protectedMode.get();
            String peers =
                    protectedMode.get()
                            ? "any local client"
                            : "any IP address on "
                                    + (isExposed ? "any" : "the configured")
                                    + " network interface";
            log.warning(
                    "WARNING: Redis does not require authentication%s. Redis will accept connections from %s."
                            .formatted(
                                    isExposed
                                            ? " and is not protected by network restrictions"
                                            : "",
                                    peers));
        }
    }

    private void prepareSocket(int handle, Transport.Factory wrapper) {
        Endpoints endpoints;
        try {
            endpoints = new Endpoints(loop.localAddress(handle), loop.remoteAddress(handle));
            if (!endpoints.isUnixSocket()) {
                loop.setNoDelay(handle, true);
                if (keepAliveSeconds.get() > 0) {
                    loop.setKeepAlive(handle, Duration.ofSeconds(keepAliveSeconds.get()));
                }
            }
        } catch (IOException e) {
            log.verbose("A connection was closed before it was accepted: " + e.getMessage());
            loop.close(handle);
            return;
        }
        // Lingering sockets hold handles, which must not be taken from clients or links.
        int lingeringCount = ioThreads.getClientSockets().getLingeringCount();
        if (lingeringCount > 0 && handle + RESERVED_HANDLES >= loop.setSize()) {
            loop.resize(Math.min(loop.setSize() + lingeringCount, loop.maxSetSize()));
        }
        boolean fits = handle < loop.setSize();
        ioThreads.assignSocket(
                handle, wrapper, transport -> acceptClient(transport, endpoints, fits));
    }

    /** On the command thread. */
    private void acceptClient(Transport transport, Endpoints endpoints, boolean fits) {
        int clientLimit =
                Math.min(
                        maxClients.get(),
                        socketCapacity
                                - RESERVED_HANDLES
                                - peerLinks.getAsInt()
                                - ioThreads.getClientSockets().getLingeringCount());
        if (!fits || clients.count() >= clientLimit) {
            transport.write(
                    MemorySegment.ofArray(MAX_CLIENTS_ERROR.array()),
                    0,
                    MAX_CLIENTS_ERROR.length());
            transport.close();
            rejectedCount.increment();
            return;
        }
        Client client = connector.connect(transport, endpoints);
        if (isDeniedByProtectedMode(endpoints)) {
            client.reply().error(PROTECTED_MODE_ERROR);
            client.closeAfterReply();
            rejectedCount.increment();
        } else {
            receivedCount.increment();
            log.verbose("Accepted " + endpoints.formatRemote());
        }
    }
}
