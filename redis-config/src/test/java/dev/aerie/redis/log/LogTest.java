package dev.aerie.redis.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogTest {
    private static final long PID = ProcessHandle.current().pid();
    private static final String START = PID + ":M 05 Mar 2027 04:03:02.001 ";

    private final ByteArrayOutputStream console = new ByteArrayOutputStream();
    private final List<String> datagrams = new ArrayList<>();

    @Test
    void writesRedisLinesFromTheChosenLevelOn() {
        Log log = log("--loglevel", "verbose");
        log.debug("a");
        log.verbose("b");
        log.notice("c");
        log.warning("d");
        assertThat(console.toString(UTF_8).lines())
                .containsExactly(START + "- b", START + "* c", START + "# d");
        assertThat(datagrams).isEmpty();
    }

    @Test
    void aUsersTextCannotInjectALine() {
        Log log = log();
        log.notice("é\r\n1:M fake\u001b[2J");
        assertThat(console.toString(UTF_8)).isEqualTo(START + "* é\\x0d\\x0a1:M fake\\x1b[2J\n");
        console.reset();
        log.warning("failed", new IllegalStateException("a\nReady"));
        assertThat(console.toString(UTF_8).lines().skip(1))
                .isNotEmpty()
                .allMatch(line -> line.startsWith(START + "#   "));
    }

    @Test
    void followsARotatedFileInDir(@TempDir Path directory) throws IOException {
        Log log = log("--logfile", "log", "--dir", directory.toString());
        log.notice("old");
        Files.move(directory.resolve("log"), directory.resolve("log.1"));
        log.notice("new");
        assertThat(directory.resolve("log")).hasContent(START + "* new");
        assertThat(console.size()).isZero();
    }

    @Test
    void rejectsAFileThatCannotBeOpened() {
        assertThatThrownBy(() -> log("--logfile", "/no/such/log"))
                .hasMessageContaining("'logfile': Can't open the log file");
    }

    @Test
    void structuredFormatsEscapeTheMessage() {

        log("--log-format", "json").warning("a\"b\n");
        log("--log-format", "logfmt").notice("a\"b");
        assertThat(console.toString(UTF_8).lines())
                .containsExactly(
                        "{\"pid\":"
                                + PID
                                + ",\"role\":\"primary\",\"timestamp\":\"05 Mar 2027 04:03:02.001\",\"level\":\"warning\",\"message\":\"a\\\"b\\\\x0a\"}",
                        "pid="
                                + PID
                                + " role=primary timestamp=\"05 Mar 2027 04:03:02.001\" level=notice message=\"a\\\"b\"");
    }

    @Test
    void timestampFormatsNameTheSameInstant() {
        log("--log-timestamp-format", "iso8601").notice("a");
        log("--log-timestamp-format", "milliseconds").notice("a");
        List<String> timestamps =
                console.toString(UTF_8).lines().map(line -> line.split(" ", -1)[1]).toList();
        assertThat(timestamps.getFirst()).matches("2027-03-05T04:03:02\\.001[+-]\\d\\d:\\d\\d");
        assertThat(OffsetDateTime.parse(timestamps.getFirst()).toInstant().toEpochMilli())
                .isEqualTo(Long.parseLong(timestamps.getLast()));
    }

    @Test
    void copiesToSyslog() {
        log("--syslog-enabled", "yes", "--syslog-ident", "db", "--syslog-facility", "local3")
                .warning("w");
        assertThat(datagrams).containsExactly("<156>db[" + PID + "]: w");
    }

    private Log log(String... flags) {
        var clock =
                new Clock() {
                    @Override
                    public long nanoTime() {
                        return 0;
                    }

                    @Override
                    public long unixMillis() {
                        return LocalDateTime.parse("2027-03-05T04:03:02.001")
                                .atZone(ZoneId.systemDefault())
                                .toInstant()
                                .toEpochMilli();
                    }
                };
        var settings =
                new SettingRegistry(new ConfigReader().flags(List.of(flags)).configuration());
        return Log.ofProcess(
                settings, clock, new PrintStream(console, true, UTF_8), datagrams::add);
    }
}
