package dev.aerie.redis.replication.replica;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.protocol.ReplyReader;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The replica's side of the handshake: AUTH, REPLCONF and PSYNC. */
final class Handshake {
    /** The primary's reply to PSYNC. */
    sealed interface PsyncReply {}

    /** +CONTINUE: the stream continues at this server's offset, under {@code id}. */
    record PartialResync(String id) implements PsyncReply {}

    /**
     * +FULLRESYNC: a snapshot taken at {@code offset} follows. In Valkey's forkless sync, {@code
     * offset} is -1 and the end of the snapshot states it.
     */
    record FullResync(String id, long offset) implements PsyncReply {
        boolean isForkless() {
            return offset < 0;
        }
    }

    record Rejection(String reply) implements PsyncReply {}

    private final Log log;
    private final PrimarySocket socket;
    private final ReplicationHistory history;
    private final boolean isFailover;
    private final boolean acceptsForklessSync;
    private final ArrayDeque<List<String>> pendingCommands;

    /** If {@code isFailover}, PSYNC also tells the other server to become the primary. */
    Handshake(
            Log log,
            PrimarySocket socket,
            ReplicaIdentity identity,
            ReplicationHistory history,
            boolean isFailover,
            boolean isDatasetEmpty) {
        this.log = log;
        this.socket = socket;
        this.history = history;
        this.isFailover = isFailover;
        // A forkless sync loads in place, so a failed one must have nothing to lose.
        acceptsForklessSync = isDatasetEmpty && !history.isRecorded();
        pendingCommands = new ArrayDeque<>(identity.createHandshakeCommands(acceptsForklessSync));
        pendingCommands.forEach(command -> socket.sendCommand(command.toArray(String[]::new)));
    }

    /** Consumes the available replies. Returns null until the reply to PSYNC has arrived. */
    @Nullable PsyncReply processReplies() throws IOException {
        for (ReplyReader.Header reply; (reply = socket.input().readHeader()) != null; ) {
            List<String> command = pendingCommands.poll();
            if (command == null) {
                return parsePsyncReply(reply);
            }
            checkReply(command, reply);
            if (pendingCommands.isEmpty()) {
                sendPsync();
            }
        }
        return null;
    }

    private void checkReply(List<String> command, ReplyReader.Header reply) throws IOException {
        if (reply.isStatus()) {
            return;
        }
        if (!reply.isError()) {
            throw new IOException(
                    "The primary sent an invalid reply to " + command.getFirst() + ": " + reply);
        }
        if (command.getFirst().equals("AUTH")) {
            // A server that does not know the command quotes its arguments.
            throw new IOException(
                    "Unable to AUTH to MASTER: "
                            + reply.toString().replaceFirst(", with args .*", ""));
        }
        if (reply.text().startsWith("NOAUTH") || reply.text().startsWith("DENIED")) {
            throw new IOException("The primary requires authentication; set masterauth: " + reply);
        }
        if (!command.get(1).equals("version")) {
            log.notice(
                    "(Non critical) Master does not understand REPLCONF "
                            + command.get(1)
                            + ": "
                            + reply);
        }
    }

    private void sendPsync() {
        String psyncOffset = Long.toString(history.getOffset() + 1);
        if (!history.isRecorded()) {
            socket.sendCommand("PSYNC", "?", "-1");
        } else if (isFailover) {
            socket.sendCommand("PSYNC", history.id(), psyncOffset, "FAILOVER");
        } else {
            log.notice(
                    "Trying a partial resynchronization (request "
                            + history.id()
                            + ":"
                            + psyncOffset
                            + ").");
            socket.sendCommand("PSYNC", history.id(), psyncOffset);
        }
    }

    private PsyncReply parsePsyncReply(ReplyReader.Header reply) {
        if (!reply.isStatus()) {
            return new Rejection(reply.toString());
        }
        String[] words = reply.text().split(" ", -1);
        boolean hasId = words.length > 1 && ReplicationHistory.isId(words[1]);
        if (words[0].equals("CONTINUE") && history.isRecorded()) {
            return new PartialResync(hasId ? words[1] : history.id());
        }
        long offset = words.length > 2 ? Longs.parse(Bytes.of(words[2])) : Long.MIN_VALUE;
        return words[0].equals("FULLRESYNC") && hasId && offset >= (acceptsForklessSync ? -1 : 0)
                ? new FullResync(words[1], offset)
                : new Rejection(reply.toString());
    }
}
