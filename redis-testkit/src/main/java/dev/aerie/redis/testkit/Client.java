package dev.aerie.redis.testkit;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A RESP client with assertions on its replies. Each {@code expect} reads one reply, so commands
 * can be pipelined by sending several first.
 *
 * {@snippet :
 * client.run("SET a 1", "SET b 'two words'");
 * client.send("MGET a b c").expectArray("1", "two words", null);
 * client.send("APPEND a", new byte[] {0}).expect(2);
 * }
 */
public final class Client implements AutoCloseable {
    private static final int MAX_SHOWN_CHARS = 2_000;

    private final Connection connection;
    private String lastSent = "";
    private boolean resp3;

    public Client(int port) {
        connection = new Connection(port);
    }

    /** Switches to RESP3. */
    public Client resp3() {
        resp3 = true;
        return run("HELLO 3");
    }

    /**
     * Sends a line (see {@link CommandArguments#split}) and further arguments (see {@link
     * CommandArguments#of}).
     */
    public Client send(String line, Object... arguments) {
        connection.write(encodeRequest(line, arguments));
        return this;
    }

    /** Sends a command in writes of at most this many bytes each. */
    public Client sendInChunks(int chunkBytes, String line, Object... arguments) {
        Bytes request = encodeRequest(line, arguments);
        for (int offset = 0; offset < request.length(); offset += chunkBytes) {
            connection.write(
                    request.slice(offset, Math.min(offset + chunkBytes, request.length())));
        }
        return this;
    }

    private Bytes encodeRequest(String line, Object... arguments) {
        lastSent = line;
        List<Bytes> commandLine = CommandArguments.split(line);
        Arrays.stream(arguments).map(CommandArguments::of).forEach(commandLine::add);
        return Connection.encode(List.of(commandLine));
    }

    /** Writes one byte for each character, and nothing else. */
    public Client sendRaw(String bytes) {
        lastSent = bytes;
        connection.write(CommandArguments.latin1(bytes));
        return this;
    }

    /** Runs set-up commands, and asserts that no reply is an error. */
    public Client run(String... lines) {
        for (String line : lines) {
            send(line).assertReply(reply -> !reply.isError(), () -> "no error");
        }
        return this;
    }

    /** Sends a command and returns its reply. */
    public Frame call(String line, Object... arguments) {
        return send(line, arguments).read();
    }

    public Frame read() {
        return connection.read();
    }

    /**
     * Expects a reply by its Java value. A {@code String} stands for any kind of text, a {@code
     * byte[]} for a binary string, an {@code int} or {@code long} for an integer, a {@code double}
     * or {@code boolean} for RESP3's, null for any null, and a {@code List} for any aggregate, a
     * map being flat.
     */
    public Client expect(Object value) {
        return assertReply(
                reply -> ExpectedReply.matches(value, reply), () -> ExpectedReply.describe(value));
    }

    public Client expectOk() {
        return expectRaw("+OK\r\n");
    }

    /** Expects the null that stands for a string. */
    public Client expectNull() {
        return expectNullOf('$');
    }

    /** Expects the null that stands for an array. */
    public Client expectNullArray() {
        return expectNullOf('*');
    }

    private Client expectNullOf(char resp2Type) {
        char type = resp3 ? '_' : resp2Type;
        return assertReply(
                reply -> reply.isNull() && reply.type() == type, () -> "the null " + type);
    }

    /** Expects an array. Nest others with {@link #list}. */
    public Client expectArray(Object... items) {
        return expectAggregate('*', items);
    }

    /** Expects a map of alternating keys and values, which RESP2 sends as an array. */
    public Client expectMap(Object... keysAndValues) {
        return expectAggregate(resp3 ? '%' : '*', keysAndValues);
    }

    /** Expects a push, which RESP2 sends as an array. */
    public Client expectPush(Object... items) {
        return expectAggregate(resp3 ? '>' : '*', items);
    }

    private Client expectAggregate(char type, Object... items) {
        return assertReply(
                reply -> reply.type() == type && ExpectedReply.matches(list(items), reply),
                () -> type + ExpectedReply.describe(list(items)));
    }

    /** Expects a set, in any order, which RESP2 sends as an array. */
    public Client expectSet(Object... members) {
        return expectUnordered(resp3 ? '~' : '*', members);
    }

    /** Expects an array in any order. */
    public Client expectUnordered(Object... items) {
        return expectUnordered('*', items);
    }

    private Client expectUnordered(char type, Object[] items) {
        return assertReply(
                reply -> reply.type() == type && !reply.isNull() && containsExactly(reply, items),
                () -> "in any order " + type + ExpectedReply.describe(list(items)));
    }

    private static boolean containsExactly(Frame reply, Object[] items) {
        var unmatched = new ArrayList<>(reply.items());
        for (Object item : items) {
            var match =
                    unmatched.stream().filter(each -> ExpectedReply.matches(item, each)).findAny();
            if (match.isEmpty()) {
                return false;
            }
            unmatched.remove(match.get());
        }
        return unmatched.isEmpty();
    }

    /** Expects an error with this whole text, its code included. */
    public Client expectError(String text) {
        return assertReply(reply -> reply.isError() && reply.text().equals(text), () -> "-" + text);
    }

    public Client expectErrorStarting(String start) {
        return assertReply(
                reply -> reply.isError() && reply.text().startsWith(start),
                () -> "-" + start + "...");
    }

    public Client expectWrongType() {
        return expectError("WRONGTYPE Operation against a key holding the wrong kind of value");
    }

    public Client expectSyntaxError() {
        return expectError("ERR syntax error");
    }

    public Client expectNotAnInteger() {
        return expectError("ERR value is not an integer or out of range");
    }

    /** Expects one byte for each character, however many replies they make. */
    public Client expectRaw(String bytes) {
        Bytes expected = CommandArguments.latin1(bytes);
        for (int offset = 0;
                offset < expected.length();
                offset++) { // singly, so a short reply fails at once
            Bytes next = connection.readBytes(1);
            if (!next.equals(expected.slice(offset, offset + 1))) {
                Bytes rest = connection.readBytes(connection.available());
                String actual = bytes.substring(0, offset) + next.toLatin1() + rest.toLatin1();
                throw createFailure(
                        Frame.quote(expected), Frame.quote(CommandArguments.latin1(actual)));
            }
        }
        return this;
    }

    /** Expects that no byte has arrived so far, as for a client that is known to be blocked. */
    public Client expectNoReply() {
        if (connection.available() > 0) {
            throw createFailure("nothing", read());
        }
        return this;
    }

    /** Expects the server to close the connection without sending anything more. */
    public void expectClosed() {
        Bytes next = connection.readBytes(1);
        if (!next.isEmpty()) {
            throw createFailure("the end of the connection", Frame.quote(next));
        }
    }

    /** An expected aggregate inside another. Unlike {@link List#of}, it may hold nulls. */
    public static List<Object> list(Object... items) {
        return Arrays.asList(items);
    }

    private Client assertReply(Predicate<Frame> condition, Supplier<String> expected) {
        Frame reply = read();
        if (!condition.test(reply)) {
            throw createFailure(expected.get(), reply);
        }
        return this;
    }

    private AssertionError createFailure(String expected, Object actual) {
        return new AssertionError(
                "after %s%n  expected %s%n  but got  %s"
                        .formatted(truncate(lastSent), truncate(expected), truncate(actual)));
    }

    /** The start of a text that may be too long for a failure message. */
    public static String truncate(Object shown) {
        String text = shown.toString();
        return text.length() > MAX_SHOWN_CHARS ? text.substring(0, MAX_SHOWN_CHARS) + "..." : text;
    }

    @Override
    public void close() {
        connection.close();
    }
}
