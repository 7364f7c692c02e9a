package dev.aerie.redis.scripting;

import dev.aerie.redis.testkit.CommandArguments;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts and function libraries in the append-only file. */
class AofScriptsTest {
    @TempDir Path directory;

    @Test
    void scriptsThatAnOldServerLoggedVerbatimAreReplayed() throws IOException {
        Path aofDirectory = Files.createDirectory(directory.resolve("appendonlydir"));
        Files.writeString(
                aofDirectory.resolve("appendonly.aof.manifest"),
                "file appendonly.aof.1.incr.aof seq 1 type i\n");
        var eval = CommandArguments.split("EVAL 'return redis.call(ARGV[1], KEYS[1])' 1 a INCR");
        Files.writeString(
                aofDirectory.resolve("appendonly.aof.1.incr.aof"),
                Connection.encode(List.of(eval)).toString());
        try (var server = startServer("yes")) {
            server.connect().send("GET a").expect("1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void functionsSurviveARewrite(String usesRdbPreamble) {
        try (var server = startServer(usesRdbPreamble)) {
            server.connect()
                    .send(
                            "FUNCTION LOAD",
                            "#!lua name=lib\nredis.register_function('f', function() return 7 end)")
                    .expect("lib")
                    .run("BGREWRITEAOF");
            server.awaitInfo("aof_rewrite_in_progress", 0);
        }
        try (var server = startServer(usesRdbPreamble)) {
            server.connect().send("FCALL f 0").expect(7);
        }
    }

    private TestServer startServer(String usesRdbPreamble) {
        return TestServer.start(
                new ManualClock(),
                "dir '" + directory + "'",
                "appendonly yes",
                "aof-use-rdb-preamble " + usesRdbPreamble);
    }
}
