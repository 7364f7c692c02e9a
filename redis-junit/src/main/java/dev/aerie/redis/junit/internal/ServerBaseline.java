package dev.aerie.redis.junit.internal;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.server.AerieServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A snapshot of a server's settings, users and functions, which {@link #restore} resets it to. */
public final class ServerBaseline {
    private static final Pattern BLOCKED_CLIENT = Pattern.compile("(?m)^id=(\\d+) .* flags=\\w*b");

    /** A rule, or a selector in parentheses. */
    private static final Pattern ACL_RULE = Pattern.compile("\\(.*?\\)(?= |$)|\\S+");

    private final AerieServer server;
    private final Map<String, String> settings;
    private final Map<String, List<String>> users;
    private final Bytes functions;

    public ServerBaseline(AerieServer server) {
        this.server = server;
        settings = readSettings();
        users = readUsers();
        functions = server.invoke("FUNCTION", "DUMP").asBytes();
    }

    public void restore() {
        // Paused, delayed and blocked commands end first, so that they cannot affect the next test.
        server.invoke("CLIENT", "UNPAUSE");
        server.clearFaults();
        BLOCKED_CLIENT
                .matcher(server.invoke("CLIENT", "LIST").asText())
                .results()
                .forEach(client -> server.invoke("CLIENT", "UNBLOCK", client.group(1), "ERROR"));
        if (server.invoke("ROLE").asList().getFirst().asText().equals("slave")) {
            server.invoke("REPLICAOF", "NO", "ONE"); // a replica cannot be emptied
        }
        restoreSettings();
        restoreUsers();
        server.invoke("FLUSHALL", "SYNC");
        server.invoke("SCRIPT", "FLUSH");
        server.invoke("FUNCTION", "RESTORE", functions, "FLUSH");
        server.invoke("ACL", "LOG", "RESET");
        server.invoke("SLOWLOG", "RESET");
        server.invoke("CONFIG", "RESETSTAT");
    }

    private Map<String, String> readSettings() {
        List<Result> pairs = server.invoke("CONFIG", "GET", "*").asList();
        Map<String, String> current = new HashMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            current.put(pairs.get(i).asText(), pairs.get(i + 1).asText());
        }
        return current;
    }

    private void restoreSettings() {
        readSettings()
                .forEach((name, value) -> {
                    String expected = settings.getOrDefault(name, value);
                    if (!expected.equals(value)) {
                        server.invoke("CONFIG", "SET", name, expected);
                    }
                });
    }

    /** Each user's rules, from lines such as {@code user default on nopass ~* +@all}. */
    private Map<String, List<String>> readUsers() {
        Map<String, List<String>> current = new HashMap<>();
        for (Result line : server.invoke("ACL", "LIST").asList()) {
            List<String> words =
                    ACL_RULE.matcher(line.asText()).results().map(word -> word.group()).toList();
            current.put(words.get(1), words.subList(2, words.size()));
        }
        return current;
    }

    private void restoreUsers() {
        Map<String, List<String>> current = readUsers();
        current.keySet().stream()
                .filter(name -> !users.containsKey(name))
                .forEach(name -> server.invoke("ACL", "DELUSER", name));
        users.forEach((name, rules) -> {
            if (!rules.equals(current.get(name))) {
                List<String> arguments = new ArrayList<>(List.of("SETUSER", name, "reset"));
                arguments.addAll(rules);
                server.invoke("ACL", arguments.toArray());
            }
        });
    }
}
