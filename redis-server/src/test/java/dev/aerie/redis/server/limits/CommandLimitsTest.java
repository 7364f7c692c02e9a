package dev.aerie.redis.server.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tries the limits of docs/limits.md that a client can meet: at each, and just past it. */
class CommandLimitsTest {
    private static final int MB = 1 << 20;

    /** A request of a given size, the largest that is served, and part of the next one's error. */
    record Limit(String name, int most, String expectedError, IntFunction<String> request) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static SmallHeapServer server;

    private final Client client = server.connect();

    @BeforeAll
    static void startServer(@TempDir Path directory) throws IOException {
        server = new SmallHeapServer(directory, "--proto-max-bulk-len", "1mb");
    }

    @AfterAll
    static void stopServer() throws IOException {
        server.close();
    }

    @AfterEach
    void assertNoFailureLogged() {
        client.close();
        assertThat(server.newFailure()).isEmpty();
    }

    static Stream<Limit> commands() {
        return Stream.of(
                new Limit(
                        "SETRANGE",
                        MB,
                        "maximum allowed size",
                        n -> "SETRANGE a " + (n - 1) + " x"),
                new Limit("SETBIT", 8 * MB, "out of range", n -> "SETBIT a " + (n - 1) + " 1"),
                new Limit(
                        "APPEND",
                        MB - 1,
                        "maximum allowed size",
                        n -> "APPEND one " + "x".repeat(n)),
                new Limit("SRANDMEMBER", MB / 7, "would exceed", n -> "SRANDMEMBER set -" + n),
                new Limit("ZRANDMEMBER", MB / 7, "would exceed", n -> "ZRANDMEMBER zset -" + n),
                new Limit(
                        "HRANDFIELD",
                        MB / 14,
                        "would exceed",
                        n -> "HRANDFIELD hash -" + n + " WITHVALUES"),
                new Limit(
                        "a float",
                        5119,
                        "not a valid float",
                        n -> "INCRBYFLOAT a 1." + "0".repeat(n - 2)),
                new Limit(
                        "a stream id",
                        127,
                        "Invalid stream ID",
                        n -> "XADD a " + "0".repeat(n - 1) + "1 f v"),
                new Limit(
                        "a client's name", 4096, "longer", n -> "CLIENT SETNAME " + "x".repeat(n)),
                new Limit(
                        "a name in HELLO", 4096, "longer", n -> "HELLO 2 SETNAME " + "x".repeat(n)),
                new Limit(
                        "a library's name",
                        4096,
                        "longer",
                        n -> "CLIENT SETINFO lib-name " + "x".repeat(n)),
                new Limit(
                        "a replica's host",
                        255,
                        "too long",
                        n -> "REPLCONF ip-address " + "x".repeat(n)),
                new Limit("a password", 4096, "GENPASS", n -> "ACL GENPASS " + n),
                new Limit(
                        "save points",
                        100,
                        "at most",
                        n -> "CONFIG SET save '" + "9999 9999 ".repeat(n) + "'"),
                new Limit(
                        "percentiles",
                        100,
                        "at most",
                        n ->
                                "CONFIG SET latency-tracking-info-percentiles '"
                                        + "50 ".repeat(n)
                                        + "'"));
    }

    static Stream<Limit> scripts() {
        return Stream.of(
                script(
                        "calls",
                        19_999,
                        "stack overflow",
                        n ->
                                "local function f(n) return n > 0 and 1 + f(n - 1) or 0 end return f("
                                        + n
                                        + ")"),
                script(
                        "nested builtins",
                        199,
                        "C stack overflow",
                        n ->
                                "local function f(n) if n > 0 then string.gsub(1, 1, function() f(n - 1) end) end end f("
                                        + n
                                        + ")"),
                script(
                        "syntax",
                        196,
                        "syntax levels",
                        n -> "return " + "(".repeat(n) + 1 + ")".repeat(n)),
                script("locals", 200, "local variables", n -> "local a ".repeat(n)),
                script(
                        "upvalues",
                        60,
                        "upvalues",
                        n ->
                                each(n, "local a%d ")
                                        + "local function f() return {"
                                        + each(n, "a%d,")
                                        + "} end"),
                script("registers", 248, "too complex", n -> "type(" + "1,".repeat(n - 1) + "1)"),
                script(
                        "__index",
                        99,
                        "loop in gettable",
                        n ->
                                "local t = {} for _ = 1, "
                                        + n
                                        + " do t = setmetatable({}, {__index = t}) end return t.a"),
                script("unpack", 7_997, "too many results", n -> "unpack({}, 1, " + n + ")"),
                script(
                        "captures",
                        32,
                        "too many captures",
                        n -> "string.find(1, string.rep([[()]], " + n + "))"),
                script("struct", 32, "limit of 32", n -> "struct.pack([[i" + n + "]], 1)"),
                script(
                        "JSON",
                        1_000,
                        "nested",
                        n -> "cjson.decode([[" + "[ ".repeat(n) + "] ".repeat(n) + "]])"),
                script(
                        "JSON at its deepest",
                        2_000,
                        "nested",
                        n ->
                                "cjson.decode_max_depth(1e6) local _, e = pcall(cjson.decode, [["
                                        + "[ ".repeat(n)
                                        + "] ".repeat(n)
                                        + "]]) cjson.decode_max_depth(1e3) assert(_, e)"),
                script(
                        "MessagePack that is written",
                        16,
                        "nil value",
                        n ->
                                "local t = 1 for _ = 1, "
                                        + n
                                        + " do t = {t} end return 1 + cmsgpack.unpack(cmsgpack.pack(t))"
                                        + "[1]".repeat(n)),
                script(
                        "MessagePack",
                        2_000,
                        "stack overflow",
                        n -> "cmsgpack.unpack(string.char(145):rep(" + n + ") .. 1)"));
    }

    private static Limit script(
            String name, int most, String expectedError, IntFunction<String> source) {
        return new Limit(name, most, expectedError, size -> "EVAL '" + source.apply(size) + "' 0");
    }

    @ParameterizedTest
    @MethodSource({"commands", "scripts"})
    void theLimitIsServedAndMoreIsRejected(Limit limit) {
        client.run("FLUSHALL", "SET one x", "SADD set x", "ZADD zset 1 x", "HSET hash x x");
        Frame past = client.call(limit.request.apply(limit.most + 1));
        assertThat(past.isError() ? past.text() : "no error").contains(limit.expectedError);
        client.run(limit.request.apply(limit.most));
    }

    @Test
    void aRequestPastALimitOfTheProtocolClosesItsClient() {
        client.send("SET a", new byte[MB]).expectOk();
        expectProtocolError("*1\r\n$" + (MB + 1) + "\r\n", "invalid bulk length");
        expectProtocolError("*2147483648\r\n", "invalid multibulk length");
        expectProtocolError("x".repeat(65_537), "too big inline request");
    }

    @Test
    void theTableOfLcsIsNoLargerThanAString() {
        client.run("MSET a x b x", "SETRANGE a 500 x", "SETRANGE b 500 x", "LCS a b LEN");
        client.run("SETRANGE a 10000 x", "SETRANGE b 10000 x");
        assertThat(client.call("LCS a b").text()).contains("proto-max-bulk-len");
    }

    @Test
    void aScriptsReplyIsTruncatedAtTheDepthLimit() {
        Frame reply = client.call("EVAL 'local t = {1} for _ = 1, 1000 do t = {t} end return t' 0");
        int depth = 0;
        for (; reply.isAggregate(); depth++) {
            reply = reply.item(0);
        }
        assertThat(depth).isEqualTo(1_000);
        assertThat(reply.isError()).isTrue();
    }

    @Test
    void aRejectedNameIsTruncatedInTheAclLog() {
        client.run("ACL LOG RESET").call("AUTH", "x".repeat(4097), "password");
        assertThat(client.call("ACL LOG").item(0).field("username").text()).hasSize(4096);
    }

    @Test
    void tooManyAddressesAreRejected() {
        assertThat(client.call("CONFIG SET bind", "127.0.0.1 ".repeat(17).strip()).text())
                .contains("Too many bind addresses");
    }

    @Test
    void aClientThatHasNotAuthenticatedGetsLittle() {
        client.run("CONFIG SET requirepass secret");
        try (Client unauthenticated = server.connect()) {
            unauthenticated.send("AUTH", new byte[16_384]).expectErrorStarting("WRONGPASS");
            unauthenticated.send("DEL" + " a".repeat(9)).expectErrorStarting("NOAUTH");
            expectProtocolError("*1\r\n$16385\r\n", "unauthenticated bulk length");
            expectProtocolError("*11\r\n", "unauthenticated multibulk length");
            Polling.waitUntil("it is closed for not reading", () -> !takesMore(unauthenticated));
            assertThat(server.newLog()).contains("output buffer limits");
        } finally {
            client.run("CONFIG SET requirepass ''");
        }
    }

    private static boolean takesMore(Client sender) {
        try {
            sender.sendRaw("HELLO\r\n".repeat(1_000));
            return true;
        } catch (UncheckedIOException _) {
            return false;
        }
    }

    @Test
    void httpRequestsCannotFillTheLog() {
        for (int i = 0; i < 3; i++) {
            try (Client browser = server.connect()) {
                browser.sendRaw("POST / HTTP/1.1\r\n").expectClosed();
            }
        }
        assertThat(server.newLog()).containsOnlyOnce("SECURITY ATTACK");
    }

    private static void expectProtocolError(String request, String cause) {
        try (Client sender = server.connect()) {
            sender.sendRaw(request).expectError("ERR Protocol error: " + cause).expectClosed();
        }
    }

    private static String each(int count, String format) {
        return IntStream.range(0, count).mapToObj(format::formatted).collect(Collectors.joining());
    }
}
