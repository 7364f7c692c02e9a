package dev.aerie.redis.cli;

import dev.aerie.redis.api.bytes.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Sends commands to the nodes of a cluster, on one connection for each. */
final class ClusterClient implements Closeable {
    private final Options options;
    private final Map<InetSocketAddress, ServerConnection> connections = new HashMap<>();

    ClusterClient(Options options) {
        this.options = options;
    }

    /** Returns the reply of {@code node} to {@code command}, or throws if that is an error. */
    ServerReply call(ClusterMember node, List<String> command) throws IOException {
        return call(node.host(), node.port(), command);
    }

    /** Returns all nodes, as the one at {@code host} and {@code port} knows them. */
    List<ClusterMember> listMembers(String host, int port) throws IOException {
        List<ClusterMember> members = new ArrayList<>();
        for (String line :
                call(host, port, List.of("CLUSTER", "NODES")).getText().lines().toList()) {
            members.add(ClusterMember.parse(line, host));
        }
        return members;
    }

    private ServerReply call(String host, int port, List<String> command) throws IOException {
        try {
            return execute(getConnection(InetSocketAddress.createUnresolved(host, port)), command);
        } catch (IOException e) {
            throw new IOException(host + ":" + port + ": " + e.getMessage(), e);
        }
    }

    private ServerConnection getConnection(InetSocketAddress address) throws IOException {
        ServerConnection connection = connections.get(address);
        if (connection == null) {
            connection = ServerConnection.open(address, options);
            connections.put(address, connection);
            if (options.password != null) {
                execute(
                        connection,
                        List.of(
                                "AUTH",
                                Objects.requireNonNullElse(options.user, "default"),
                                options.password));
            }
        }
        return connection;
    }

    private static ServerReply execute(ServerConnection connection, List<String> command)
            throws IOException {
        connection.send(command.stream().map(Bytes::of).toList());
        ServerReply reply = connection.readReply();
        if (reply.isError()) {
            throw new IOException(reply.getText());
        }
        return reply;
    }

    @Override
    public void close() throws IOException {
        for (ServerConnection connection : connections.values()) {
            connection.close();
        }
    }
}
