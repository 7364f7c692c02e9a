package dev.aerie.redis.server.differential;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CommandDoc;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Proxies, cluster clients and ACL rules depend on COMMAND INFO, so it must equal that of Redis.
 */
@Tag("peers")
class CommandInfoTest extends ServerTest {
    private static final int KEY_SPECS_INDEX = 8;

    /** Commands that have options from Valkey. Only the arity of MOVE differs in COMMAND INFO. */
    private static final Set<String> EXTENDED_COMMANDS =
            Set.of("move", "hsetex", "geosearch", "geosearchstore");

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
                    "geo");

    @Test
    void everyCommandOfRedisIsKnown() throws IOException {
        try (var peer = new RedisPeer(List.of());
                var redis = new Client(peer.port())) {
            var names = new TreeSet<>(redis.call("COMMAND LIST").texts());
            redis.call("COMMAND LIST FILTERBY MODULE vectorset").texts().forEach(names::remove);
            client.call("COMMAND LIST").texts().forEach(names::remove);

            assertThat(names).isEmpty();
        }
    }

    @Test
    void commonCommandsAreDeclaredAsInRedis() throws IOException {
        try (var peer = new RedisPeer(List.of());
                var redis = new Client(peer.port()).resp3()) {
            var names = new TreeSet<>(client.resp3().call("COMMAND LIST").texts());
            names.retainAll(redis.call("COMMAND LIST").texts());
            assertSoftly(softly -> {
                softly.assertThat(names).contains("get", "object|encoding");
                for (String name : names) {
                    softly.assertThat(getDeclaration(client, name))
                            .as(name)
                            .isEqualTo(getDeclaration(redis, name));
                }
            });
        }
    }

    @Test
    void dataCommandsHaveTheArgumentsOfRedis() throws IOException {
        assumeTrue(RedisPeer.isAtLeast("8.12"));
        try (var peer = new RedisPeer(List.of());
                var redis = new Client(peer.port())) {
            var redisDocs =
                    CommandDoc.listAll(redis).stream().collect(toMap(CommandDoc::name, doc -> doc));
            assertSoftly(softly -> {
                for (CommandDoc doc : CommandDoc.listAll(client)) {
                    if (redisDocs.containsKey(doc.name())
                            && DATA_GROUPS.contains(doc.text("group"))
                            && !EXTENDED_COMMANDS.contains(doc.name())) {
                        softly.assertThat(formatArguments(doc, " "))
                                .as(doc.name())
                                .isEqualTo(formatArguments(redisDocs.get(doc.name()), " "));
                    }
                }
            });
        }
    }

    /** Formats the tokens, display names and types of the arguments, like a hint of redis-cli. */
    private static String formatArguments(CommandDoc parent, String separator) {
        return parent.arguments().stream()
                .map(CommandInfoTest::formatArgument)
                .collect(joining(separator));
    }

    private static String formatArgument(CommandDoc argument) {
        String operand =
                switch (argument.text("type")) {
                    case "pure-token" -> "";
                    case "oneof" -> "(" + formatArguments(argument, "|") + ")";
                    case "block" -> formatArguments(argument, " ");
                    default -> argument.text("display_text") + ":" + argument.text("type");
                };
        String text = (argument.text("token").replace("\"", "") + " " + operand).strip();
        String repeated = argument.hasFlag("multiple") ? "(" + text + ")..." : text;
        return argument.hasFlag("optional") ? "[" + repeated + "]" : repeated;
    }

    @Test
    void commandDocsMatchRedisExceptForTheSummary() throws IOException {
        try (var peer = new RedisPeer(List.of());
                var redis = new Client(peer.port())) {
            var redisDocs =
                    CommandDoc.listAll(redis).stream().collect(toMap(CommandDoc::name, doc -> doc));
            assertSoftly(softly -> {
                for (CommandDoc aerieDoc : CommandDoc.listAll(client)) {
                    CommandDoc redisDoc = redisDocs.get(aerieDoc.name());
                    if (redisDoc != null && !aerieDoc.name().endsWith("|help")) {
                        softly.assertThat(aerieDoc.text("summary"))
                                .as(aerieDoc.name())
                                .isNotEqualToIgnoringCase(redisDoc.text("summary"));
                        for (String field : List.of("group", "since", "deprecated_since")) {
                            softly.assertThat(aerieDoc.text(field))
                                    .as("%s %s", aerieDoc.name(), field)
                                    .isEqualTo(redisDoc.text(field));
                        }
                    }
                }
            });
        }
    }

    /**
     * Returns COMMAND INFO without the subcommands, which are compared separately, and key spec
     * notes.
     */
    private static String getDeclaration(Client server, String name) {
        Frame info = server.call("COMMAND INFO", name).item(0);

        var fields = new ArrayList<>(info.items().subList(0, KEY_SPECS_INDEX));
        for (Frame spec : info.item(KEY_SPECS_INDEX).items()) {
            List.of("flags", "begin_search", "find_keys").forEach(f -> fields.add(spec.field(f)));
        }
        if (name.equals("move")) {
            fields.remove(1);
        }
        if (RedisPeer.isAtLeast("8.12")) {
            return fields.toString();
        }
        // Redis 8.0 does not limit subscriptions by maxmemory, and marks fewer key specs
        // incomplete, and has no script_runner flag.
        String declaration = fields.toString().replaceAll(", \\+(incomplete|script_runner)", "");
        if (name.startsWith("cluster|")) { // fewer of these run during loading
            return declaration.replaceFirst("\\+?loading, ", "");
        }
        return name.matches("[ps]?subscribe")
                ? declaration.replaceFirst("\\+?denyoom, ", "")
                : declaration;
    }
}
