package dev.aerie.redis.testkit.differential;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CommandArguments;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * An Aerie server and a Redis peer that receive the same commands and must send the same replies.
 */
final class ServerPair implements AutoCloseable {
    private static final int SHOWN_COMMANDS = 25;
    private static final int COMPARED_DATABASES = 3;

    private final String label;
    private final TestServer server;
    private final RedisPeer peer;
    private final ReplyMatcher scoreMatcher;
    private final Connection aerie;
    private final Connection redis;
    private final List<ComparedCommand> history = new ArrayList<>();

    /** Empty, or the keyspace event subscribers of Aerie and of the peer. */
    private final List<Client> subscribers = new ArrayList<>();

    /**
     * Starts Aerie and {@code program} with {@code settings}. {@code label} prefixes each failure
     * message.
     */
    ServerPair(String label, String program, List<String> settings) throws IOException {
        this.label = label;
        server = TestServer.start(Clock.SYSTEM, settings.toArray(String[]::new));
        peer = new RedisPeer(program, settings);
        scoreMatcher =
                program.equals(RedisPeer.VALKEY) ? ReplyMatcher.UNSIGNED_ZERO : ReplyMatcher.EXACT;
        aerie = new Connection(server.port());
        redis = new Connection(peer.port());
    }

    /** Sends the commands as one pipeline, compares the replies, and returns those of Redis. */
    List<Frame> runAndCompare(List<ComparedCommand> steps) {
        Bytes request = Connection.encode(steps.stream().map(ComparedCommand::arguments).toList());
        aerie.write(request);
        redis.write(request);
        var replies = new ArrayList<Frame>();
        for (ComparedCommand step : steps) {
            Frame expected = readReply(redis, step);
            Frame actual = readReply(aerie, step);
            if (!step.accepts(actual, expected)) {
                throw createFailure(
                        step,
                        "Aerie: %s%nRedis: %s"
                                .formatted(Client.truncate(actual), Client.truncate(expected)));
            }
            history.add(step);
            replies.add(expected);
        }
        return replies;
    }

    void subscribeToKeyspaceEvents() {
        for (int port : List.of(server.port(), peer.port())) {
            subscribers.add(new Client(port).run("PSUBSCRIBE __*keyspace@*"));
        }
    }

    /** Runs {@code command}, and compares its reply and the keyspace events that it publishes. */
    void runAndCompareEvents(ComparedCommand command) {
        boolean dropsMisses =
                runAndCompare(List.of(command)).getFirst().isError()
                        || command.getName().matches("sort|sort_ro");
        List<String> actual = readEvents(subscribers.getFirst(), dropsMisses);
        List<String> expected = readEvents(subscribers.getLast(), dropsMisses);
        if (!actual.equals(expected)) {
            throw createFailure(command, "Aerie: %s%nRedis: %s".formatted(actual, expected));
        }
    }

    /**
     * The lookups before an error and the order of SORT's are unspecified, so their misses can be
     * dropped.
     */
    private static List<String> readEvents(Client subscriber, boolean dropsMisses) {
        return Stream.generate(subscriber.send("PING")::read)
                .map(Frame::texts)
                .takeWhile(message -> message.getFirst().equals("pmessage"))
                .filter(message -> !(dropsMisses && message.get(3).equals("keymiss")))
                .map(message -> message.get(2) + " " + message.get(3))
                .toList();
    }

    /**
     * Runs {@code batches} on the peer with Aerie as its replica, and compares the data after each.
     */
    void replicateFromPeer(List<List<ComparedCommand>> batches) {
        replicate(peer.port(), server.port(), batches);
    }

    /**
     * Runs {@code batches} on Aerie with the peer as its replica, and compares the data after each.
     */
    void replicateToPeer(List<List<ComparedCommand>> batches) {
        replicate(server.port(), peer.port(), batches);
    }

    private void replicate(int primaryPort, int replicaPort, List<List<ComparedCommand>> batches) {
        try (var primary = new Client(primaryPort);
                var replica = new Client(replicaPort);
                var writer = new Connection(primaryPort)) {
            replica.run("REPLICAOF 127.0.0.1 " + primaryPort);
            awaitReplica(primary, replica);
            for (List<ComparedCommand> batch : batches) {
                writer.write(
                        Connection.encode(batch.stream().map(ComparedCommand::arguments).toList()));
                batch.forEach(_ -> writer.read());
                history.addAll(batch);
                awaitReplica(primary, replica);
                compareContents();
            }
            assertThat(primary.call("INFO stats").text())
                    .as("a replica resyncs after a command that fails")
                    .contains("sync_full:1\r\n");
            assertThat(replica.call("INFO stats").text())
                    .as("the replica's errors")
                    .contains("total_error_replies:0\r\n");
        }
    }

    private void awaitReplica(Client primary, Client replica) {
        String marker = Integer.toString(history.size());
        primary.send("SET replication-marker", marker).expectOk();
        Polling.waitUntil(
                "the replica has applied all commands",
                () -> {
                    Frame reply = replica.call("GET replication-marker");
                    return !reply.isNull() && reply.text().equals(marker);
                });
    }

    private Frame readReply(Connection connection, ComparedCommand step) {
        try {
            return connection.read();
        } catch (UncheckedIOException e) {
            throw createFailure(
                    step, (connection == aerie ? "Aerie: " : "Redis: ") + e.getMessage());
        }
    }

    /** Compares the keys, values and TTLs of databases 0 to 2, and leaves database 0 selected. */
    void compareContents() {
        int commandsRun = history.size();
        for (int database = COMPARED_DATABASES - 1; database >= 0; database--) {
            var keysCommand =
                    new ComparedCommand(CommandArguments.split("KEYS *"), ReplyMatcher.UNORDERED);
            List<Frame> keys =
                    runAndCompare(
                                    List.of(
                                            ComparedCommand.parseExact("SELECT " + database),
                                            keysCommand))
                            .getLast()
                            .items();
            List<Frame> types =
                    runAndCompare(
                            keys.stream()
                                    .map(k -> createKeyCommand(k, "TYPE", ReplyMatcher.EXACT))
                                    .toList());
            var readCommands = new ArrayList<ComparedCommand>();
            for (int i = 0; i < keys.size(); i++) {
                readCommands.add(createReadCommand(keys.get(i), types.get(i).text()));
                readCommands.add(createKeyCommand(keys.get(i), "PEXPIRETIME", ReplyMatcher.MILLIS));
            }
            runAndCompare(readCommands);
        }
        history.subList(commandsRun, history.size()).clear();
    }

    private ComparedCommand createReadCommand(Frame key, String type) {
        return switch (type) {
            case "list" -> createKeyCommand(key, "LRANGE 0 -1", ReplyMatcher.EXACT);
            case "set" -> createKeyCommand(key, "SMEMBERS", ReplyMatcher.UNORDERED);
            case "zset" -> createKeyCommand(key, "ZRANGE 0 -1 WITHSCORES", scoreMatcher);
            case "hash" -> createKeyCommand(key, "HGETALL", ReplyMatcher.PAIRS);
            case "stream" -> createKeyCommand(key, "XRANGE - +", ReplyMatcher.EXACT);
            case "bitmap" ->
                    createKeyCommand(key, "BITRANGEINTARRAY 0 -1 LIMIT 3000", ReplyMatcher.EXACT);
            case "array" ->
                    createKeyCommand(key, "ARSCAN 0 18446744073709551614", ReplyMatcher.EXACT);
            default -> createKeyCommand(key, "GET", ReplyMatcher.EXACT);
        };
    }

    private static ComparedCommand createKeyCommand(Frame key, String command, ReplyMatcher rule) {
        List<Bytes> words = CommandArguments.split(command);
        words.add(1, key.bytes());
        return new ComparedCommand(words, rule);
    }

    private AssertionError createFailure(ComparedCommand step, String difference) {
        List<Bytes> leadingArguments = step.arguments().stream().skip(1).limit(2).toList();
        List<ComparedCommand> related =
                history.stream()
                        .filter(earlier ->
                                earlier.arguments().stream().anyMatch(leadingArguments::contains))
                        .toList();
        return new AssertionError(
                """
                %s, command %d: %s
                %s
                The latest commands that share one of its first two arguments:
                %s
                The latest commands of all:
                %s\
                """
                        .formatted(
                                label,
                                history.size(),
                                step,
                                difference,
                                formatLatest(related, SHOWN_COMMANDS),
                                formatLatest(history, SHOWN_COMMANDS / 5)));
    }

    private static String formatLatest(List<ComparedCommand> steps, int count) {
        return steps.stream()
                .skip(Math.max(0, steps.size() - count))
                .map(step -> "  " + step)
                .collect(joining("\n"));
    }

    @Override
    public void close() {
        subscribers.forEach(Client::close);
        redis.close();
        peer.close();
        aerie.close();
        server.close();
    }
}
