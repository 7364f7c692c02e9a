package dev.aerie.redis.commands;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.CommandDoc;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the {@code *.transcript} resources of this package, and requires that they contain every
 * data command. A line {@code # title} starts a scenario on an empty server, and each further line
 * is {@code command => RESP2 reply}.
 */
class TranscriptTest extends ServerTest {
    private static final Set<String> DATA_GROUPS =
            Set.of(
                    "generic",
                    "string",
                    "bitmap",
                    "hyperloglog",
                    "hash",
                    "list",
                    "set",
                    "sorted-set",
                    "geo",
                    "stream");

    /** Commands of the generic group that belong to persistence, replication or the cluster. */
    private static final Set<String> SUBSYSTEM_COMMANDS =
            Set.of("dump", "restore", "migrate", "wait", "waitaof");

    record Exchange(String command, String expectedReply) {
        boolean invokes(String commandName) {
            return (command.toLowerCase(Locale.ROOT) + " ")
                    .startsWith(commandName.replace('|', ' ') + " ");
        }
    }

    record Scenario(String title, List<Exchange> exchanges) {
        @Override
        public String toString() {
            return title;
        }
    }

    @ParameterizedTest
    @MethodSource("loadScenarios")
    void repliesMatchTheTranscript(Scenario scenario) {
        for (Exchange exchange : scenario.exchanges()) {
            assertThat(formatReply(client.call(exchange.command())))
                    .as("%s: %s", scenario, exchange.command())
                    .isEqualTo(exchange.expectedReply());
        }
    }

    @Test
    void everyDataCommandIsInATranscript() throws IOException, URISyntaxException {
        List<Exchange> exchanges =
                loadScenarios().stream()
                        .flatMap(scenario -> scenario.exchanges().stream())
                        .toList();
        List<String> commandNames =
                CommandDoc.listAll(client).stream()
                        .filter(doc -> DATA_GROUPS.contains(doc.text("group")))
                        .map(CommandDoc::name)
                        .filter(name ->
                                !name.endsWith("|help") && !SUBSYSTEM_COMMANDS.contains(name))
                        .toList();
        assertThat(commandNames)
                .contains("zrank", "xgroup|create")
                .filteredOn(name -> exchanges.stream().noneMatch(each -> each.invokes(name)))
                .as("commands that no transcript contains")
                .isEmpty();
    }

    private static List<Scenario> loadScenarios() throws IOException, URISyntaxException {
        Path directory =
                Path.of(TranscriptTest.class.getResource("key.transcript").toURI()).getParent();
        var scenarios = new ArrayList<Scenario>();
        try (var files = Files.newDirectoryStream(directory, "*.transcript")) {
            for (Path file : files) {
                for (String line : Files.readAllLines(file)) {
                    if (line.startsWith("# ")) {
                        scenarios.add(
                                new Scenario(file.getFileName() + " " + line, new ArrayList<>()));
                    } else if (!line.isBlank()) {
                        String[] parts = line.split(" => ", 2);
                        scenarios.getLast().exchanges().add(new Exchange(parts[0], parts[1]));
                    }
                }
            }
        }
        return scenarios;
    }

    private static String formatReply(Frame reply) {
        if (reply.isNull()) {
            return reply.type() == '*' ? "nil-array" : "nil";
        }
        return switch (reply.type()) {
            case '*' ->
                    reply.items().stream()
                            .map(TranscriptTest::formatReply)
                            .collect(joining(", ", "[", "]"));
            case '$' -> Frame.quote(reply.bytes());
            case ':' -> reply.text();
            default -> reply.type() + reply.text();
        };
    }
}
