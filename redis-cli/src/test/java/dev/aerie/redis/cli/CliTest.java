package dev.aerie.redis.cli;

import static dev.aerie.redis.cli.CliRun.succeeded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.server.AerieCluster;
import dev.aerie.redis.testkit.ClusterNodes;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CliTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    private CliRun run(String arguments) {
        return run(arguments, "");
    }

    private CliRun run(String arguments, String input) {
        return CliRun.run("-p " + server.port() + " " + arguments, input);
    }

    @Test
    void printsRawValuesUnlessTheOutputIsATerminal() {
        assertThat(run("rpush list a -b")).isEqualTo(succeeded("2\n"));
        assertThat(run("lrange list 0 -1")).isEqualTo(succeeded("a\n-b\n"));
        assertThat(CliRun.run("-p " + server.port() + " lrange list 0 -1", "", true, Map.of()))
                .isEqualTo(succeeded("1) \"a\"\n2) \"-b\"\n"));
    }

    @Test
    void printsItsVersionWithoutConnecting() {
        assertThat(CliRun.run("-s /nonexistent --version", "").out()).matches("aerie-cli \\S+\n");
    }

    @Test
    void formatsNestedAndResp3Replies() {
        String input =
                """
                eval "return {1,2,3,4,5,6,7,8,{},{'a',{false,'\\\\255\\\\n'}}}" 0
                eval "return {map={k={1,{double=1.5}}}}" 0
                debug protocol bignum
                debug protocol attrib
                """;
        assertThat(run("-3 --no-raw", input).out())
                .isEqualTo(
                        """
                         1) (integer) 1
                         2) (integer) 2
                         3) (integer) 3
                         4) (integer) 4
                         5) (integer) 5
                         6) (integer) 6
                         7) (integer) 7
                         8) (integer) 8
                         9) (empty array)
                        10) 1) "a"
                            2) 1) (nil)
                               2) "\\xff\\n"
                        1# "k" =>\s
                           1) (integer) 1
                           2) (double) 1.5
                        (big number) 1234567999999999999999999999999999999
                        "Some real reply following the attribute"
                        """);
    }

    @Test
    void readsLinesAsEditorsSaveThem() {
        assertThat(
                        run(
                                "",
                                "\u00ef\u00bb\u00bfSET k \"a b\"\r\n\r\nget 'k\r\n2 INCR n\nGET k\nQUIT\nDEL k"))
                .isEqualTo(succeeded("OK\nInvalid argument(s)\n1\n2\na b\n"));
    }

    @Test
    void keepsBinaryValuesOrRejectsThem() {
        assertThat(run("-x set k", "\u00ff\0\n")).isEqualTo(succeeded("OK\n"));
        assertThat(run("--quoted-input append k \"\\xfe\"")).isEqualTo(succeeded("4\n"));
        assertThat(run("set k \ufffd").err()).contains("Argument 2 is not UTF-8");
        assertThat(run("get k")).isEqualTo(succeeded("\u00ff\0\n\u00fe\n"));
    }

    @Test
    void anErrorReplySetsTheStatusOnlyWithE() {
        assertThat(run("get"))
                .isEqualTo(succeeded("ERR wrong number of arguments for 'get' command\n\n"));
        assertThat(run("-e", "set a x\nincr a\nset b 1\n"))
                .isEqualTo(new CliRun(1, "OK\n", "ERR value is not an integer or out of range\n"));
        client.send("EXISTS b").expect(0);
    }

    @Test
    void authenticatesAndSelectsFromFlagsUriAndEnvironment() {
        client.run(
                "ACL SETUSER ada on >p@:s+ ~* +@all",
                "SELECT 3",
                "SET k three",
                "CONFIG SET requirepass secret");
        assertThat(run("--no-auth-warning --user ada --pass p@:s+ -n 3 get k"))
                .isEqualTo(succeeded("three\n"));
        assertThat(
                        CliRun.run(
                                "--no-auth-warning -u redis://ada:p%40:s+@localhost:"
                                        + server.port()
                                        + "/3 get k",
                                ""))
                .isEqualTo(succeeded("three\n"));
        assertThat(
                        CliRun.run(
                                "-p " + server.port() + " ping",
                                "",
                                false,
                                Map.of("REDISCLI_AUTH", "secret")))
                .isEqualTo(succeeded("PONG\n"));
        assertThat(run("--askpass", "secret\r\nping\n")).isEqualTo(succeeded("PONG\n"));
        assertThat(run("-n 3", "auth secret\nget k\n")).isEqualTo(succeeded("OK\nthree\n"));
        assertThat(run("-a secret ping").err()).startsWith("Warning:");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    -n 99                                  | SELECT failed: ERR DB index is out of range
                    --no-auth-warning --user x -a wrong    | AUTH failed: WRONGPASS
                    --user ada                             | --user needs a password
                    -p 65536                               | -p expects a number from 1 to 65535
                    --bigkeys                              | Unknown option '--bigkeys'
                    -u http://secret@127.0.0.1             | -u expects redis://
                    --cacert ca.crt                        | need --tls
                    """)
    void sendsNoCommandAfterAFailedSetup(String flags, String message) {
        CliRun result = run(flags + " set k v");
        assertThat(result.status()).isOne();
        assertThat(result.err()).contains(message).doesNotContain("secret");
        client.send("DBSIZE").expect(0);
    }

    @Test
    void printsMessagesUntilTheServerClosesTheConnection() {
        var subscriber =
                CompletableFuture.supplyAsync(
                        () -> run("-3 subscribe a b"), Thread::startVirtualThread);
        server.awaitInfo("pubsub_channels", 2);
        client.run("PUBLISH b hello", "PING", "CLIENT KILL TYPE pubsub");
        assertThat(subscriber.join())
                .isEqualTo(
                        new CliRun(
                                1,
                                "subscribe\na\n1\nsubscribe\nb\n2\nmessage\nb\nhello\n",
                                "Error: Server closed the connection\n"));
    }

    @Test
    void aPushIsNotTakenForAReply() {
        String input = "client tracking on\nget k\nset k v\nunsubscribe a b\nget k\n";
        assertThat(CliRun.run("-3 -p " + server.port(), input, true, Map.of()).out())
                .contains("-> invalidate: 'k'\n")
                .endsWith("2) \"b\"\n3) (integer) 0\n\"v\"\n");
    }

    @Test
    void shutdownSucceedsAndThenConnectingFails() {
        int port = server.port();
        assertThat(run("shutdown nosave")).isEqualTo(succeeded(""));
        Polling.waitUntil("the server has stopped", () -> !server.isRunning());
        assertThat(CliRun.run("-p " + port + " shutdown", ""))
                .isEqualTo(
                        new CliRun(
                                1,
                                "",
                                "Could not connect to 127.0.0.1:"
                                        + port
                                        + ": Connection refused\n"));
    }

    @Test
    void connectsToAUnixSocket(@TempDir Path directory) {
        try (var _ = TestServer.start(clock, "unixsocket " + directory.resolve("s"))) {
            assertThat(CliRun.run("-s " + directory.resolve("s") + " -r 2 incr n", ""))
                    .isEqualTo(succeeded("1\n2\n"));
        }
    }

    @Test
    void verifiesTheCertificateAndItsName(@TempDir Path directory) throws Exception {
        String command =
                "openssl req -x509 -noenc -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
                        + " -subj /CN=aerie -addext subjectAltName=DNS:aerie -keyout key -out crt";
        assertThat(
                        new ProcessBuilder(command.split(" ", -1))
                                .directory(directory.toFile())
                                .start()
                                .waitFor())
                .isZero();
        try (var secure =
                TestServer.start(
                        clock,
                        "dir " + directory,
                        "tls-port auto",
                        "tls-cert-file crt",
                        "tls-key-file key",
                        "tls-ca-cert-file crt")) {
            String flags =
                    "--tls --cert %s/crt --key %s/key -p %s "
                            .formatted(
                                    directory,
                                    directory,
                                    secure.getInfoField("listener1").replaceFirst(".*=", ""));
            String trust = "--cacert " + directory.resolve("crt");
            for (String accepted :
                    List.of(
                            trust + " --sni aerie",
                            trust + " --no-verify-hostname",
                            "--insecure")) {
                assertThat(CliRun.run(flags + accepted + " ping", ""))
                        .isEqualTo(succeeded("PONG\n"));
            }
            assertThat(CliRun.run(flags + trust + " ping", "").err())
                    .contains("No subject alternative names matching");
            assertThat(CliRun.run(flags + "--sni aerie ping", "").err()).contains("PKIX path");
        }
    }

    @Test
    void followsMovedAndAskExceptInATransaction() throws IOException {
        try (var cluster = AerieCluster.start(2, 0)) {
            int first = cluster.nodes().getFirst().port();
            int second = cluster.nodes().getLast().port();
            String redirect = "-> Redirected to slot [15495] located at 127.0.0.1:";
            assertThat(CliRun.run("-p " + first + " get a", "").out()).startsWith("MOVED 15495");
            assertThat(CliRun.run("-c -p " + first, "set a 1\nget a\n"))
                    .isEqualTo(succeeded(redirect + second + "\nOK\n1\n"));
            assertThat(CliRun.run("-c -p " + first, "multi\ndel a\nexec\n").out())
                    .contains("MOVED", "EXECABORT");

            ClusterNodes.beginSlotMigration(15495, second, first);
            assertThat(CliRun.run("-c -p " + second + " incr {a}new", ""))
                    .isEqualTo(succeeded("1\n"));
            assertThat(ClusterNodes.call(first, "CLUSTER COUNTKEYSINSLOT 15495").asLong()).isOne();
        }
    }

    @Test
    void aNewConnectionHasTheStateOfTheFormer() throws IOException {
        client.run("ACL SETUSER ada on >secret ~* +@all");
        try (var session =
                new Session(new Options(List.of("-p", "" + server.port())), _ -> {}, _ -> {})) {
            for (String line :
                    List.of(
                            "HELLO 3 SETNAME auth AUTH ada secret",
                            "MULTI",
                            "SELECT 2",
                            "EXEC",
                            "MULTI",
                            "SELECT 5",
                            "DISCARD")) {
                session.call(Session.toCommand(line.split(" ", -1)));
            }
            session.close();
            assertThat(session.call(Session.toCommand("CLIENT", "INFO")).getText())
                    .contains(" db=2 ", " user=ada ", " resp=3");
            assertThat(session.formatPrompt()).isEqualTo("127.0.0.1:" + server.port() + "[2]> ");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "$2147483647\r\nab",
                "*2147483647\r\n",
                "$-2\r\n",
                "HTTP/1.1 400\r\n",
                "$1\r\nabc"
            })
    void rejectsAMalformedReply(String reply) {
        var parser = new ReplyParser(new ByteArrayInputStream(Bytes.of(reply).toArray()));
        assertThatIOException().isThrownBy(parser::readReply);
    }

    @Tag("peers")
    @ParameterizedTest
    @ValueSource(strings = {"-2 --raw", "-2 --no-raw", "-3 --raw", "-3 --no-raw"})
    void printsAsRedisCliDoes(String flags) throws IOException {
        String input =
                """
                flushall
                set k "\\xff\\x00\\a\\b\\t\\"\\\\ \\xc3\\xa9"
                get k
                get missing
                lpop k
                3 rpush list a b c ""
                lrange list 0 -1
                keys missing
                hgetall missing
                smembers missing
                zadd z 1.5 a inf b
                zrange z 0 -1 withscores
                xadd s 1-1 f v
                xread streams s 0
                xinfo stream s full
                multi
                incr k
                hset h f v
                hgetall h
                exec
                command info get object
                acl getuser default
                debug protocol map
                debug protocol set
                debug protocol verbatim
                debug protocol true
                info cluster
                unsubscribe a b
                get "unclosed
                """;
        var builder =
                new ProcessBuilder(
                        (System.getenv("AERIE_PEERS")
                                        + "/redis-cli -p "
                                        + server.port()
                                        + " "
                                        + flags)
                                .split(" ", -1));
        Process peer = builder.start();
        try (var writer = peer.outputWriter()) {
            writer.write(input);
        }
        String expected = Bytes.of(peer.getInputStream().readAllBytes()).toLatin1();
        assertThat(run(flags, input)).isEqualTo(succeeded(expected));
    }
}
