package dev.aerie.redis.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs random scripts in the interpreter, compiled, and in Redis. The system properties {@code
 * aerie.seed} and {@code aerie.scripts} change the seed and their number.
 */
class GeneratedScriptTest extends ServerTest {
    private static final int SCRIPTS = Integer.getInteger("aerie.scripts", 2000);

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    @ParameterizedTest
    @CsvSource({"0", "4"})
    void compiledCodeAgreesWithTheInterpreter(int heat) throws IOException {
        var grammar = new ScriptGenerator();
        try (var interpreting = TestServer.start(clock)) {
            client.send("DEBUG SCRIPT-HEAT " + heat).expectOk();
            compare(interpreting.connect(), SCRIPTS / 10, () -> grammar.formatScript("program"));
        }
    }

    @Tag("peers")
    @ParameterizedTest
    @CsvSource({"program", "search", "format", "codec"})
    void luaAgreesWithRedis(String rule) throws IOException {
        var grammar = new ScriptGenerator();
        try (var peer = new RedisPeer(List.of());
                var redis = new Client(peer.port())) {
            compare(redis, SCRIPTS, () -> grammar.formatScript(rule));
        }
    }

    @Tag("peers")
    @ParameterizedTest
    @CsvSource({"2", "3"})
    void conversionsAgreeWithRedis(int protocol) throws IOException {
        var grammar = new ScriptGenerator();
        try (var peer = new RedisPeer(List.of());
                var redis = new Client(peer.port())) {
            client.run("HELLO " + protocol);
            redis.run("HELLO " + protocol);
            compare(redis, SCRIPTS / 2, () -> grammar.plain("conversion"));
        }
    }

    private void compare(Client reference, int count, Supplier<String> scripts) {
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < count && differences.size() < 5; i++) {
            String script = scripts.get();
            Frame expected = reference.call("EVAL", script, 0);
            Frame actual = client.call("EVAL", script, 0);
            assertThat(expected.toString()).as(script).doesNotContain("Error compiling");
            if (!actual.equals(expected)) {
                differences.add(
                        "%n%s%n  expected %s%n   but got %s"
                                .formatted(script.lines().toList().getLast(), expected, actual));
            }
        }
        assertThat(differences).isEmpty();
    }
}
