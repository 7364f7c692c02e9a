package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.protocol.ReplyReader;
import dev.aerie.redis.replication.replica.PrimaryAddress;
import dev.aerie.redis.replication.replica.PrimaryConnector;
import dev.aerie.redis.replication.replica.PrimaryInputBuffer;
import dev.aerie.redis.replication.replica.PrimarySocket;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection to another node's client port, authenticated by the cluster's internal secret. */
final class NodeChannel {
    /** Opens channels, with TLS if replication uses it. */
    record Factory(PrimaryConnector connector, ServerTls tls) {
        /** Starts to connect to {@code node}. {@code name} starts the channel's errors. */
        NodeChannel connect(Node node, String name) {
            var address =
                    new PrimaryAddress(
                            node.address().ip(),
                            node.address().clientPort(tls.securesReplication()));
            return new NodeChannel(connector.connect(address, 0), name);
        }
    }

    private final PrimarySocket socket;
    private final String name;

    private NodeChannel(PrimarySocket socket, String name) {
        this.socket = socket;
        this.name = name;
    }

    PrimaryInputBuffer input() {
        return socket.input();
    }

    boolean isConnected() {
        return socket.isConnected();
    }

    void setReadPaused(boolean isPaused) {
        socket.setReadPaused(isPaused);
    }

    void sendAuth(String secret) {
        socket.sendCommand("AUTH", AccessControl.INTERNAL_USER.toString(), secret);
    }

    /** Sends CLUSTER with {@code arguments}. */
    void sendCluster(List<String> arguments) {
        socket.sendCommand(
                Stream.concat(Stream.of("CLUSTER"), arguments.stream()).toArray(String[]::new));
    }

    /** Consumes the first line of the next reply, or returns null if it has not arrived. */
    ReplyReader.@Nullable Header pollReply() throws IOException {
        return input().readHeader();
    }

    /**
     * Returns whether the reply to {@code request} has arrived, and throws unless it is {@code
     * expectedStatus}.
     */
    boolean pollStatus(String request, String expectedStatus) throws IOException {
        ReplyReader.Header reply = pollReply();
        if (reply != null) {
            requireStatus(reply, request, expectedStatus);
        }
        return reply != null;
    }

    void requireStatus(ReplyReader.Header reply, String request, String expectedStatus)
            throws IOException {
        if (!reply.isStatus() || !reply.text().startsWith(expectedStatus)) {
            // A server that does not know a command quotes its arguments, which may be the secret.
            throw new IOException(
                    name
                            + " - Error reply to "
                            + request
                            + " from the source: "
                            + reply.toString().replaceFirst(", with args .*", ""));
        }
    }

    /**
     * Throws if the connection is closed, or if it has received nothing for {@code timeoutMillis}.
     */
    void checkAlive(long timeoutMillis) throws IOException {
        IOException failure = socket.failure();
        if (failure != null) {
            throw new IOException(name + " - " + failure.getMessage(), failure);
        }
        if (socket.getIdleNanos() / 1_000_000 > timeoutMillis) {
            throw new IOException(name + " - Connection timeout");
        }
    }

    void close() {
        socket.close();
    }
}
