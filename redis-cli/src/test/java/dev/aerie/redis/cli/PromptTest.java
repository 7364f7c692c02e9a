package dev.aerie.redis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.jline.terminal.Size;
import org.jline.terminal.impl.LineDisciplineTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PromptTest extends ServerTest {
    private Options createOptions() {
        return new Options(List.of("-p", "" + server.port()));
    }

    private CommandCatalog loadCatalog() throws IOException {
        try (var session = new Session(createOptions(), _ -> {}, _ -> {})) {
            return CommandCatalog.load(session);
        }
    }

    private static List<String> split(String line) {
        return List.of(line.split(" ", -1));
    }

    @Test
    void hintsShowTheArgumentsThatRemain() throws IOException {
        CommandCatalog catalog = loadCatalog();
        assertThat(catalog.formatHint(split("lrange list"))).isEqualTo("start stop");
        assertThat(catalog.formatHint(split("GET k"))).isEmpty();
        assertThat(catalog.formatHint(split("mset a 1 b")))
                .isEqualTo("value [key value [key value ...]]");
        assertThat(catalog.formatHint(split("set k v ex")))
                .startsWith("seconds [")
                .contains("[GET]")
                .doesNotContain("PX");
        assertThat(catalog.formatHint(split("zadd z ch 1"))).startsWith("member [score member");
        assertThat(catalog.formatHint(split("object encoding"))).isEqualTo("key");
        assertThat(catalog.formatHint(split("unknown a b"))).isEmpty();
    }

    @Test
    void completesCommandsSubcommandsAndKeywords() throws IOException {
        CommandCatalog catalog = loadCatalog();
        assertThat(catalog.listCompletions(List.of()))
                .contains("GET", "CONFIG")
                .noneMatch(name -> name.contains(" "));
        assertThat(catalog.listCompletions(split("config"))).contains("GET", "REWRITE");
        assertThat(catalog.listCompletions(split("set k v get")))
                .contains("NX", "KEEPTTL")
                .doesNotContain("GET");
        assertThat(catalog.formatHelp(split("get")))
                .startsWith("\n  GET key\n  summary: ")
                .doesNotContain("GETDEL");
        assertThat(catalog.formatHelp(split("@hash"))).contains("HSET key field value");
    }

    @Test
    void editsLinesAndKeepsSecretsOutOfTheHistory(@TempDir Path directory) throws IOException {
        Path history = directory.resolve("history");
        var screen = new ByteArrayOutputStream();
        var replies = new ByteArrayOutputStream();
        try (var terminal = new LineDisciplineTerminal("test", "xterm", screen, UTF_8);
                var session = new Session(createOptions(), _ -> {}, _ -> {})) {
            terminal.setSize(Size.of(200, 40));
            terminal.enterRawMode();
            // Tab completes, and Ctrl-P recalls the previous line.
            terminal.processInputBytes(
                    ("append k \"!a  \\x41\"\r\u0010\r"
                                    + "Auth secret\rconfig set hz 10 'masterauth' secret\rgetran\tk 0 -1\rquit\r")
                            .getBytes(UTF_8));
            new Prompt(
                            terminal,
                            session,
                            new CommandRunner(
                                    session,
                                    new ReplyPrinter(replies, false),
                                    createOptions(),
                                    true),
                            history)
                    .run();
        }
        assertThat(replies.toString(UTF_8))
                .startsWith("(integer) 5\n(integer) 10\n")
                .endsWith("\"!a  A!a  A\"\n");
        assertThat(screen.toString(UTF_8)).contains("127.0.0.1:" + server.port() + "> ");
        assertThat(history).content().contains("getrange k 0 -1").doesNotContain("secret");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(history)))
                .isEqualTo("rw-------");
    }
}
