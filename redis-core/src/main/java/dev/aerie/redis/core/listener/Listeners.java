package dev.aerie.redis.core.listener;

import static dev.aerie.redis.api.setting.Setting.Trait.IMMUTABLE;

import dev.aerie.ae.net.Transport;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.api.setting.Syntaxes;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.config.WordListSyntax;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.net.Endpoints;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The listening sockets of a server: its TCP ports on each {@code bind} address, and its Unix
 * socket.
 */
public final class Listeners {
    private static final int MAX_BIND_ADDRESSES = 16;

    /** A number, 0 for no listener, or {@code auto} for any free port. */
    public static final Syntax<Integer> PORT =
            new Syntax<>() {
                @Override
                public Integer parse(String text, Integer current) {
                    return text.equalsIgnoreCase("auto")
                            ? TcpListener.AUTO
                            : (int) Syntaxes.parseInteger(text, 0, 65535);
                }

                @Override
                public String format(Integer value) {
                    return value == TcpListener.AUTO ? "auto" : value.toString();
                }
            };

    private static final Syntax<List<String>> ADDRESSES =
            new WordListSyntax(MAX_BIND_ADDRESSES, "Too many bind addresses specified.");

    private static final Syntax<String> OCTAL_MODE =
            (text, _) -> {
                if (!text.matches("0*[0-7]{1,3}")) {
                    throw new SettingException("argument must be an octal mode between 0 and 777");
                }
                return Integer.toOctalString(Integer.parseInt(text, 8));
            };

    private final Acceptor acceptor;
    private final SettingRegistry settings;
    private final Log log;
    private final Lifecycle lifecycle;

    private final Setting<List<String>> bind;
    private final Setting<Integer> backlog;
    private final Setting<String> unixSocket;
    private final Setting<String> unixSocketMode;
    private final Setting<String> unixSocketGroup;
    private final Map<TcpListener, Setting<Integer>> ports = new LinkedHashMap<>();
    private final Map<TcpListener, IntSupplier> peerPorts = new LinkedHashMap<>();
    private final Map<TcpListener, Setting<Integer>> servicePorts = new LinkedHashMap<>();
    private @Nullable Path socketFile;
    private boolean requiresListener = true;

    public Listeners(
            Acceptor acceptor,
            Lifecycle lifecycle,
            SettingRegistry settings,
            InfoRegistry info,
            Log log) {
        this.acceptor = acceptor;
        this.settings = settings;
        this.log = log;
        this.lifecycle = lifecycle;

        bind =
                Setting.of("bind", List.of("*", "-::*"), ADDRESSES)
                        .summary(
                                "The addresses to listen on. One with a leading minus may be missing.")
                        .declareIn(settings);
        backlog =
                Setting.ofInt("tcp-backlog", 511, 0, Integer.MAX_VALUE)
                        .with(IMMUTABLE)
                        .summary("How many connections may wait to be accepted.")
                        .declareIn(settings);
        unixSocket =
                Setting.ofText("unixsocket", "")
                        .with(IMMUTABLE)
                        .summary("The path of a Unix socket to listen on.")
                        .declareIn(settings);
        unixSocketGroup =
                Setting.ofText("unixsocketgroup", "")
                        .with(IMMUTABLE)
                        .summary(
                                "The group that owns the Unix socket; empty for that of the process.")
                        .declareIn(settings);
        unixSocketMode =
                Setting.of("unixsocketperm", "0", OCTAL_MODE)
                        .with(IMMUTABLE)
                        .summary(
                                "The Unix socket's permissions, in octal; 0 leaves them to the umask.")
                        .declareIn(settings);
        addPort(
                "tcp",
                Setting.of("port", 6379, PORT)
                        .summary("The TCP port; 0 for none, or auto for any free one.")
                        .declareIn(settings),
                Transport.Factory.NONE);
        bind.onChange(_ -> {
            for (var group : List.of(ports, servicePorts)) {
                group.forEach((listener, port) ->
                        reopen(listener, port, "Failed to bind to specified addresses."));
            }
        });
        info.section("server", this::addInfoFields);
    }

    /** Adds a TCP port whose connections pass through a wrapper, as those with TLS do. */
    public void addPort(String name, Setting<Integer> port, Transport.Factory wrapper) {
        ports.put(createListener(name, port, acceptor.createClientBinder(wrapper)), port);
    }

    /** Adds a TCP port for a protocol other than RESP, which follows changes of {@code bind}. */
    public void addServicePort(String name, Setting<Integer> port, ListenerBinder binder) {
        servicePorts.put(createListener(name, port, binder), port);
    }

    private TcpListener createListener(String name, Setting<Integer> port, ListenerBinder binder) {
        var listener = new TcpListener(log, binder, name);
        port.onChange(
                _ -> reopen(listener, port, "Unable to listen on this port. Check server logs."));
        return listener;
    }

    /**
     * Adds a port for other servers, which opens after those for clients.
     *
     * @param requestedPort gives a value of the syntax {@link #PORT}
     * @param links gives how many sockets to those servers are open
     * @return what gives the port once it is open
     */
    public IntSupplier addPeerPort(
            String name, IntSupplier requestedPort, ListenerBinder binder, IntSupplier links) {
        acceptor.shareDescriptorsWith(links);
        var listener = new TcpListener(log, binder, name);
        peerPorts.put(listener, requestedPort);
        return listener::port;
    }

    /** Whether protected mode denies a connection with {@code endpoints}. */
    public boolean isDeniedByProtectedMode(Endpoints endpoints) {
        return acceptor.isDeniedByProtectedMode(endpoints);
    }

    /** Whether every address in {@code bind} resolves to a loopback address. */
    public boolean isBindLoopbackOnly() {
        return bind.get().stream().allMatch(TcpListener::isLoopback);
    }

    /** Logs which clients can connect without a password, if the default user needs none. */
    public void warnIfUnauthenticated() {
        acceptor.warnIfUnauthenticated(bind.get().stream().anyMatch(TcpListener::isWildcard));
    }

    /** The plain TCP port, or 0. */
    public int port() {
        return ports.keySet().iterator().next().port();
    }

    /** Lets the server start without a port or a Unix socket, if its clients are in-process. */
    public void allowNoListeners() {
        requiresListener = false;
    }

    public void open() throws IOException {
        acceptor.adjustMaxClients();
        for (var group : List.of(ports, servicePorts)) {
            for (var entry : group.entrySet()) {
                open(entry.getKey(), entry.getValue());
            }
        }
        for (var peerPort : peerPorts.entrySet()) {
            peerPort.getKey().open(bind.get(), peerPort.getValue().getAsInt(), backlog.get());
        }
        if (!unixSocket.get().isEmpty()) {
            openUnixSocket(settings.resolve(unixSocket.get()));
        } else if ((requiresListener || !peerPorts.isEmpty())
                && ports.keySet().stream().allMatch(listener -> listener.port() == 0)) {
            throw new IOException("Configured to not listen anywhere, exiting.");
        }
        Stream.of(ports, servicePorts, peerPorts)
                .flatMap(group -> group.keySet().stream())
                .filter(listener -> listener.port() != 0)
                .forEach(listener ->
                        log.notice("Listening on " + listener.name() + " port " + listener.port()));
    }

    /** Logs the lines that scripts wait for. */
    public void logReady() {
        for (TcpListener listener : ports.keySet()) {
            if (listener.port() != 0) {
                log.notice("Ready to accept connections " + listener.name());
            }
        }
        if (socketFile != null) {
            log.notice("Ready to accept connections unix");
        }
    }

    /** Closes the ports for clients, so that a disconnected client cannot reconnect. */
    public void closePorts() {
        for (TcpListener listener : ports.keySet()) {
            try {
                listener.close();
            } catch (IOException e) {
                log.warning("Cannot close the " + listener.name() + " port", e);
            }
        }
    }

    private void open(TcpListener listener, Setting<Integer> port) throws IOException {
        listener.open(bind.get(), port.get(), backlog.get());
        if (port.get() == TcpListener.AUTO && listener.port() != 0) {
            port.assign(listener.port(), true);
        }
    }

    private void reopen(TcpListener listener, Setting<Integer> port, String errorMessage) {
        try {
            open(listener, port);
        } catch (IOException e) {
            log.warning(String.valueOf(e.getMessage()));
            throw new SettingException(errorMessage);
        }
    }

    private void openUnixSocket(Path path) throws IOException {
        try {
            if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)
                    && Files.readAttributes(
                                    path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                            .isOther()) {
                if (isAccepting(path)) {
                    throw new IOException("it is already in use by another process");
                }
                Files.delete(path); // a socket that an earlier server left behind
            }
            acceptor.createClientBinder(Transport.Factory.NONE)
                    .listen(UnixDomainSocketAddress.of(path), backlog.get());
            socketFile = path;
            lifecycle.onStop(() -> removeSocketFile(path));
            if (!unixSocketGroup.get().isEmpty()) {
                setGroup(path, unixSocketGroup.get());
            }
            int mode = Integer.parseInt(unixSocketMode.get(), 8);
            if (mode != 0) {
                Files.setPosixFilePermissions(
                        path,
                        Arrays.stream(PosixFilePermission.values())
                                .filter(permission -> (mode & (0400 >> permission.ordinal())) != 0)
                                .collect(Collectors.toSet()));
            }

        } catch (IOException e) {
            throw new IOException("Failed opening Unix socket " + path + ": " + e.getMessage(), e);
        }
    }

    /** Whether a process listens on the Unix socket {@code path}, even with a full backlog. */
    private static boolean isAccepting(Path path) throws IOException {
        try (var probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            probe.configureBlocking(false);
            probe.connect(UnixDomainSocketAddress.of(path));
            return true;
        } catch (ConnectException _) {
            return false;
        }
    }

    private static void setGroup(Path path, String groupName) throws IOException {
        try {
            Files.setAttribute(
                    path,
                    "posix:group",
                    path.getFileSystem()
                            .getUserPrincipalLookupService()
                            .lookupPrincipalByGroupName(groupName));
        } catch (UserPrincipalNotFoundException e) {
            throw new IOException("unixsocketgroup '" + groupName + "' does not exist", e);
        }
    }

    private void removeSocketFile(Path path) {
        try {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            log.warning("Error removing the unix socket file: " + e.getMessage());
        }
    }

    private void addInfoFields(InfoFields fields) {
        int listenerIndex = 0;
        for (TcpListener listener : ports.keySet()) {
            if (listener.port() != 0) {
                String addresses =
                        bind.get().stream()
                                .map(address -> ",bind=" + address)
                                .collect(Collectors.joining());
                fields.add(
                        "listener" + listenerIndex++,
                        "name=" + listener.name() + addresses + ",port=" + listener.port());
            }
        }
        if (socketFile != null) {
            fields.add("listener" + listenerIndex, "name=unix,bind=" + unixSocket.get());
        }
    }
}
