package dev.aerie.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.ExecutedCommandRecorder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Reads what the tests of the other modules have recorded, so it must run after them. */
class CommandCoverageTest {
    @Test
    void everyRegisteredCommandSucceedsInSomeTest() throws IOException {
        Set<String> untested = listRegisteredCommands();
        for (Path module : ProjectClasses.MODULES) {
            Path file = module.resolve(ExecutedCommandRecorder.FILE);
            if (Files.exists(file)) {
                Files.readAllLines(file).forEach(untested::remove);
            }
        }
        assertThat(untested).as("commands that no test has run without an error reply").isEmpty();
    }

    /** Returns the commands and subcommands, less the containers. */
    private static Set<String> listRegisteredCommands() throws IOException {
        // The fuzz module's backend would otherwise be preferred.
        try (var server = AerieServer.builder().setting("ae-backend", "nio").start()) {
            List<String> names =
                    server.invoke("COMMAND", "LIST").asList().stream().map(Result::asText).toList();
            var commands = new TreeSet<>(names);
            names.stream()
                    .filter(name -> name.contains("|"))
                    .forEach(name -> commands.remove(name.substring(0, name.indexOf('|'))));
            assertThat(commands).contains("get", "config|set", "eval");
            return commands;
        }
    }
}
