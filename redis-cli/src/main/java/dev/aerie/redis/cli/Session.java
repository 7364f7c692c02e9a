package dev.aerie.redis.cli;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.cli.ServerReply.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The conversation with a server or a cluster. It tracks the user, the protocol and the database,
 * and restores them on each new connection.
 */
final class Session implements Closeable {
    private static final int MAX_REDIRECTS = 16;
    private static final Pattern REDIRECT =
            Pattern.compile("(MOVED|ASK) ([0-9]+) (.*):([0-9]{1,5})");

    private final Options options;
    private final Consumer<ServerReply> pushHandler;
    private final Consumer<String> redirectHandler;
    private SocketAddress address;
    private volatile @Nullable ServerConnection connection;

    /** The arguments of AUTH, or none. */
    private List<Bytes> credentials;

    private boolean usesResp3;
    private long database;
    private boolean isSelectPending;

    /** The commands since MULTI, or null outside a transaction. */
    private @Nullable List<List<Bytes>> queuedCommands;

    Session(Options options, Consumer<ServerReply> pushHandler, Consumer<String> redirectHandler) {
        this.options = options;
        this.pushHandler = pushHandler;
        this.redirectHandler = redirectHandler;
        address =
                options.socket != null
                        ? UnixDomainSocketAddress.of(options.socket)
                        : InetSocketAddress.createUnresolved(options.host, options.port);
        credentials =
                options.password == null
                        ? List.of()
                        : options.user == null
                                ? toCommand(options.password)
                                : toCommand(options.user, options.password);
        usesResp3 = options.usesResp3;
        database = options.database;
    }

    static List<Bytes> toCommand(String... words) {
        return Stream.of(words).map(Bytes::of).toList();
    }

    String formatPrompt() {
        return !isConnected()
                ? "not connected> "
                : formatAddress()
                        + (database == 0 ? "" : "[" + database + "]")
                        + (isInTransaction() ? "(TX)" : "")
                        + "> ";
    }

    boolean isConnected() {
        return connection != null;
    }

    boolean isInTransaction() {
        return queuedCommands != null;
    }

    /** Sends {@code command}, after connecting if necessary, and returns its first reply. */
    ServerReply call(List<Bytes> command) throws IOException {
        ServerReply reply = exchange(connect(), command);
        // On another connection, a command of a transaction would run by itself.
        for (int count = 0;
                options.followsRedirects && reply.isError() && !isInTransaction();
                count++) {
            Matcher redirect = REDIRECT.matcher(reply.getText());
            if (!redirect.matches()) {
                break;
            }
            if (count == MAX_REDIRECTS) {
                throw new IOException(
                        "Stopped after " + MAX_REDIRECTS + " redirects: " + reply.getText());
            }
            followRedirect(redirect);
            reply = exchange(connect(), command);
        }
        trackState(command, reply);
        return reply;
    }

    /** Returns the next reply of a command that has several. */
    ServerReply readReply() throws IOException {
        return connect().readReply();
    }

    /** Returns the connection, which it opens if there is none. */
    ServerConnection connect() throws IOException {
        ServerConnection open = connection;
        if (open == null) {
            try {
                open = ServerConnection.open(address, options);
            } catch (IOException e) {
                String cause =
                        e instanceof FileSystemException
                                ? "Cannot read " + e.getMessage()
                                : e.getMessage();
                throw new ConnectException(
                        "Could not connect to " + formatAddress() + ": " + cause);
            }
            connection = open;
            restoreState(open);
        }
        return open;
    }

    private void restoreState(ServerConnection open) throws IOException {
        if (!credentials.isEmpty()) {
            requireSuccess(
                    "AUTH",
                    exchange(
                            open,
                            Stream.concat(Stream.of(Bytes.of("AUTH")), credentials.stream())
                                    .toList()));
        }
        if (usesResp3) {
            requireSuccess("HELLO 3", exchange(open, toCommand("HELLO", "3")));
        }
        isSelectPending = database != 0;
        selectDatabase(open);
    }

    /**
     * Any failure but that of a missing AUTH ends the connection, which is on the wrong database.
     */
    private void selectDatabase(ServerConnection open) throws IOException {
        if (isSelectPending) {
            ServerReply reply = exchange(open, toCommand("SELECT", Long.toString(database)));
            isSelectPending = reply.isError() && reply.getText().startsWith("NOAUTH");
            if (!isSelectPending) {
                requireSuccess("SELECT", reply);
            }
        }
    }

    private void requireSuccess(String step, ServerReply reply) throws IOException {
        if (reply.isError()) {
            close();
            throw new ConnectException(step + " failed: " + reply.getText());
        }
    }

    private ServerReply exchange(ServerConnection open, List<Bytes> command) throws IOException {
        open.send(command);
        while (true) {
            ServerReply reply = open.readReply();
            // The reply of SUBSCRIBE and its relatives is a push with the command's name.
            if (reply.kind() != Kind.PUSH
                    || (!reply.items().isEmpty()
                            && reply.items()
                                    .getFirst()
                                    .getText()
                                    .equalsIgnoreCase(command.getFirst().toString()))) {
                return reply;
            }
            pushHandler.accept(reply);
        }
    }

    private void followRedirect(Matcher redirect) throws IOException {
        // A node that does not know its own address leaves the host empty.
        String host =
                redirect.group(3).isEmpty() && address instanceof InetSocketAddress current
                        ? current.getHostString()
                        : redirect.group(3);
        int port = Integer.parseInt(redirect.group(4));
        if (port > Options.MAX_PORT) {
            throw new ProtocolException("A redirect names the invalid port " + port);
        }
        close();
        address = InetSocketAddress.createUnresolved(host, port);
        redirectHandler.accept(
                "-> Redirected to slot [" + redirect.group(2) + "] located at " + formatAddress());
        if (redirect.group(1).equals("ASK")) {
            requireSuccess("ASKING", exchange(connect(), toCommand("ASKING")));
        }
    }

    private void trackState(List<Bytes> command, ServerReply reply) throws IOException {
        Bytes name = command.getFirst();
        List<List<Bytes>> queued = queuedCommands;
        if (queued != null && (name.is("EXEC") || (name.is("DISCARD") && !reply.isError()))) {
            queuedCommands = null;
            for (int i = 0; i < Math.min(queued.size(), reply.items().size()); i++) {
                trackState(queued.get(i), reply.items().get(i));
            }
        } else if (reply.isError()) {
            return;
        } else if (queued != null && reply.content().is("QUEUED")) {
            queued.add(command);
        } else if (name.is("MULTI")) {
            queuedCommands = new ArrayList<>();
        } else if (name.is("SELECT")) {
            database = Longs.parse(command.getLast());
        } else if (name.is("AUTH")) {
            credentials = command.subList(1, command.size());
            selectDatabase(connect());
        } else if (name.is("HELLO")) {
            usesResp3 = reply.kind() == Kind.MAP;
            for (int i = 2; i + 2 < command.size(); i += 2) {
                if (command.get(i).is("AUTH")) {
                    credentials = command.subList(i + 1, i + 3);
                    break;
                }
            }
            selectDatabase(connect());
        } else if (name.is("RESET")) {
            credentials = List.of();
            usesResp3 = false;
            database = 0;
            queuedCommands = null;
        }
    }

    private String formatAddress() {
        if (address instanceof InetSocketAddress endpoint) {
            String host = endpoint.getHostString();
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + endpoint.getPort();
        }
        return address.toString();
    }

    /** Makes the running call fail, and keeps the session usable. Thread-safe. */
    void interrupt() {
        try (var _ = connection) {
            // Closing the socket ends a blocked read.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Closes the connection. A later call opens another. */
    @Override
    public void close() {
        interrupt();
        connection = null;
        queuedCommands = null;
    }
}
