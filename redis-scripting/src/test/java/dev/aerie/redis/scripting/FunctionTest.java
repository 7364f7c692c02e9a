package dev.aerie.redis.scripting;

import static dev.aerie.redis.testkit.Client.list;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FunctionTest extends ServerTest {
    private static final String COUNTERS =
            """
            #!lua name=counters
            local calls = 0
            redis.register_function('add', function(keys, args) calls = calls + 1 return redis.call('INCRBY', keys[1], args[1]) end)
            redis.register_function{function_name = 'calls', callback = function() return calls end, flags = {'no-writes'}, description = 'How often'}
            """;

    private static String library(String name, String function) {
        return "#!lua name="
                + name
                + "\nredis.register_function('"
                + function
                + "', function() return '"
                + name
                + "' end)";
    }

    @Test
    void flushDeletesEveryLibrary() {
        client.send("FUNCTION LOAD", "#!lua name=one\nredis.register_function('f', function() end)")
                .expect("one");
        client.send("FUNCTION FLUSH").expectOk().send("FUNCTION LIST").expectArray();
        client.send("FCALL f 0").expectError("ERR Function not found");
    }

    @Test
    void aLibrarysFunctionsShareItsLocals() {
        client.send("FUNCTION LOAD", COUNTERS).expect("counters");
        client.send("FCALL ADD 1 n 5").expect(5);
        client.send("FCALL_RO calls 0").expect(1);
        client.send("FCALL_RO add 1 n 5")
                .expectErrorStarting("ERR Can not execute a script with write flag");
        client.send("FCALL add 1 n x")
                .expectError(
                        "ERR value is not an integer or out of range script: add, on @user_function:3.");
        assertThat(
                        client.call("FUNCTION LIST LIBRARYNAME count*")
                                .item(0)
                                .field("functions")
                                .item(1)
                                .field("description")
                                .text())
                .isEqualTo("How often");
        client.send("FUNCTION STATS")
                .expectArray(
                        "running_script",
                        null,
                        "engines",
                        list("LUA", list("libraries_count", 1, "functions_count", 2)));
    }

    @Test
    void theLastRegistrationOfANameWins() {
        client.send(
                        "FUNCTION LOAD",
                        library("a", "f")
                                + " redis.register_function('F', function() return 'last' end)")
                .expect("a");
        client.send("FCALL f 0").expect("last");
    }

    @Test
    void rejectsEscapedLineBreaksInAShebang() {
        client.send("FUNCTION LOAD", "#!lua \"name=a\\r\\nb\"\nreturn")
                .expectError("ERR Invalid symbols in library metadata");
        client.send("EVAL", "#!lua \"flags=\\n\"\nreturn", 0)
                .expectError("ERR Invalid symbols in script shebang");
    }

    @Test
    void aFailedLoadChangesNothing() {
        client.send("FUNCTION LOAD", library("a", "f")).expect("a");
        client.send("FUNCTION LOAD", library("a", "g"))
                .expectError("ERR Library 'a' already exists");
        client.send("FUNCTION LOAD", library("b", "F"))
                .expectError("ERR Function F already exists");
        client.send("FUNCTION LOAD REPLACE", library("a", "g") + " redis.call('PING')")
                .expectErrorStarting("ERR Error registering functions");
        client.send("FUNCTION LOAD REPLACE", "#!lua name=a\n")
                .expectError("ERR No functions registered");
        client.send("FCALL f 0").expect("a");
        client.send("FCALL g 0").expectError("ERR Function not found");
    }

    @Test
    void aLibraryMayNotTakeLongToLoad() {
        client.send("FUNCTION LOAD", "#!lua name=slow\nwhile true do end");
        try (var _ = new ClockAdvancer(clock)) {
            client.expectError("ERR Error registering functions: ERR FUNCTION LOAD timeout");
        }
    }

    @Test
    void restoresByItsPolicy() {
        client.send("FUNCTION LOAD", library("a", "f")).expect("a");
        Object dump = client.call("FUNCTION DUMP").bytes();
        client.send("FUNCTION RESTORE", dump).expectError("ERR Library a already exists");
        client.send("FUNCTION DELETE a").expectOk();
        client.send("FUNCTION LOAD", library("b", "f")).expect("b");
        client.send("FUNCTION RESTORE", dump, "REPLACE")
                .expectError("ERR Function f already exists");
        client.send("FCALL f 0").expect("b");
        client.send("FUNCTION RESTORE", dump, "FLUSH").expectOk();
        client.send("FCALL f 0").expect("a");
        client.send("FUNCTION RESTORE damaged-payload")
                .expectError("ERR DUMP payload version or checksum are wrong");
    }

    @Test
    void librariesAndEffectsReachTheAppendOnlyFile(@TempDir Path directory) throws IOException {
        String[] settings = {"dir " + directory, "appendonly yes"};
        try (var first = TestServer.start(clock, settings)) {
            Client writer = first.connect();
            writer.send("FUNCTION LOAD", COUNTERS).expect("counters");
            writer.send("EVAL", "redis.set_repl(redis.REPL_NONE) redis.call('SET', 'secret', 1)", 0)
                    .expectNull();
            writer.send("EVAL", "redis.call('INCR', 'n') redis.call('INCR', 'n') error('late')", 0)
                    .expectErrorStarting("ERR ");
        }
        try (var files = Files.walk(directory)) {
            Path journal =
                    files.filter(file -> file.toString().endsWith(".incr.aof"))
                            .findAny()
                            .orElseThrow();
            assertThat(Files.readAllLines(journal, ISO_8859_1))
                    .containsSubsequence("FUNCTION", "MULTI", "INCR", "INCR", "EXEC")
                    .doesNotContain("EVAL", "secret");
        }
        try (var second = TestServer.start(clock, settings)) {
            second.connect().send("FCALL add 1 n 5").expect(7);
        }
    }

    @Test
    void librariesAreSavedWithTheData(@TempDir Path directory) {
        String[] settings = {"dir " + directory, "save 3600 1", "enable-debug-command yes"};
        try (var first = TestServer.start(clock, settings)) {
            first.connect().send("FUNCTION LOAD", library("a", "f")).expect("a");
        }
        try (var second = TestServer.start(clock, settings)) {
            Client again = second.connect();
            again.send("FUNCTION LOAD", library("b", "g")).expect("b");
            again.run("DEBUG RELOAD NOSAVE NOFLUSH MERGE");
            again.send("FCALL f 0").expect("a").send("FCALL g 0").expect("b");
        }
    }
}
