package dev.aerie.redis.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigReaderTest {
    @TempDir Path directory;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "port 7000\nbind a b\n",
                "port 7000\r\nbind a b\r\n",
                "port 7000\rbind a b\r",
                "\uFEFFport 7000\nbind a b",
                "\uFEFF# it's a comment\n\n  \t\nPORT\t7000  \n\t Bind \"a\" 'b'\n"
            })
    void readsAFileHoweverItWasSaved(String text) {
        assertThat(formatDirectives(read(text.getBytes(UTF_8))))
                .containsExactly("port[7000]", "bind[a, b]");
    }

    @Test
    void readsQuotesEscapesAndNonAsciiText() {
        String text = "a \"x\\ty\\x41\\\"\" 'it\\'s' \"\" Größeà #5";
        assertThat(read(text.getBytes(UTF_8)).configuration().directives().getFirst().arguments())
                .containsExactly("x\tyA\"", "it's", "", "Größeà", "#5");
    }

    @Test
    void passesOverACommentInAnotherEncodingButNotAValue() {
        assertThat(formatDirectives(read("# Größe\nhz 5".getBytes(ISO_8859_1))))
                .containsExactly("hz[5]");
        assertThatThrownBy(() -> read("hz 5\nrequirepass Größe".getBytes(ISO_8859_1)))
                .hasMessage("test, line 2: argument must be text in UTF-8");
    }

    @Test
    void namesTheLineAndCauseOfAFault() {
        assertThatThrownBy(() -> read("\n\nrequirepass \"open".getBytes(UTF_8)))
                .hasMessage("test, line 3: Unbalanced quotes in configuration line");
        assertThatThrownBy(() -> read("hz 5".getBytes(UTF_16LE)))
                .hasMessageContaining("save the file as UTF-8");
        assertThatThrownBy(() -> read("dir /no/such/place".getBytes(UTF_8)))
                .hasMessage("test, line 1: 'dir': No such file or directory");
    }

    @Test
    void includesMatchesInOrderFromTheCurrentDir() throws IOException {
        write("conf.d/b.conf", "hz 2");
        write("conf.d/a.conf", "hz 1");
        write("conf.d/.hidden.conf", "hz 9");
        write("last.conf", "hz 3");
        Path main =
                write(
                        "main.conf",
                        "dir " + directory,
                        "include c*/*.conf",
                        "include none/*",
                        "include last.conf");
        assertThat(formatDirectives(new ConfigReader().file(main)))
                .endsWith("hz[1]", "hz[2]", "hz[3]")
                .hasSize(4);
    }

    @Test
    void rejectsAMissingIncludeAndACycle() throws IOException {
        Path missing = write("missing.conf", "include /no/such.conf");
        assertThatThrownBy(() -> new ConfigReader().file(missing))
                .hasMessage(
                        "%s, line 1: 'include': can't open config file '/no/such.conf': No such file or directory",
                        missing);
        Path cycle = write("cycle.conf", "include " + directory.resolve("cycle.conf"));
        assertThatThrownBy(() -> new ConfigReader().file(cycle))
                .hasMessageContaining("nested more than 16 deep");
    }

    @Test
    void readsFlagsAsRedisServerDoes() {
        assertThat(
                        flags(
                                "--bind",
                                "a",
                                "-b",
                                "--Port 7000",
                                "--logfile",
                                "",
                                "--dbfilename",
                                "a b"))
                .containsExactly("bind[a, -b]", "port[7000]", "logfile[]", "dbfilename[a b]");
        assertThat(flags("--requirepass", "--odd", "--save", "--hz", "5", "--save"))
                .containsExactly("requirepass[--odd]", "save[]", "hz[5]", "save[]");
        assertThatThrownBy(() -> flags("--requirepass", "\uFFFD")).hasMessageContaining("UTF-8");
        assertThat(flags("hz", "5", "--maxmemory '7mb'"))
                .containsExactly("hz[5]", "maxmemory[7mb]");
        assertThatThrownBy(() -> flags("-p", "7000")).hasMessageContaining("found '-p'");
    }

    private static ConfigReader read(byte[] content) {
        return new ConfigReader().text(content, "test");
    }

    private static List<String> flags(String... flags) {
        return formatDirectives(new ConfigReader().flags(List.of(flags)));
    }

    private static List<String> formatDirectives(ConfigReader reader) {
        return reader.configuration().directives().stream()
                .map(directive -> directive.name() + directive.arguments())
                .toList();
    }

    private Path write(String name, String... lines) throws IOException {
        Path file = directory.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.write(file, List.of(lines));
    }
}
