package dev.aerie.redis.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Generates a configuration from every kind of source, and commands that change it. */
final class RandomConfiguration {
    private static final List<String> USER_NAMES = List.of("default", "ann", "bob", "zoë");
    private static final List<String> USER_RULES =
            List.of(
                    "on >secret ~* +@all",
                    "off",
                    "on nopass %R~a:* resetchannels &news +get (+set ~b:*)",
                    "+ping");
    private static final List<String> MODULE_NAMES = List.of("first", "second");

    /** Each is a setting's name or alias, followed by its possible values. */
    private static final List<List<String>> SETTINGS =
            List.of(
                    List.of("hz", "10", "20", "30"),
                    List.of("MAXMEMORY", "0", "1gb", "2000000001"),
                    List.of("maxmemory-clients", "0", "10%", "100mb"),
                    List.of("requirepass", "\"\"", "plain", "\"a \\\"b\\\"\\n#\""),
                    List.of("masterauth", "\"\"", "one"),
                    List.of("primaryauth", "two"),
                    List.of("acl-pubsub-default", "allchannels", "resetchannels"),
                    List.of("notify-keyspace-events", "\"\"", "AKEn", "Em"),
                    List.of("save", "\"\"", "900 1", "800 2", "800 2 700 3"),
                    List.of("client-output-buffer-limit", "normal 1gb 0 0", "slave 0 1gb 9"),
                    List.of("latency-tracking-info-percentiles", "\"\"", "50 99.9"),
                    List.of("shutdown-on-sigterm", "default", "nosave now"),
                    List.of("hash-max-ziplist-entries", "1", "512"),
                    List.of("hash-max-listpack-entries", "2"),
                    List.of("activedefrag", "yes", "no"));

    final Path mainFile;
    final List<String> standardInput = new ArrayList<>();
    final List<String> flags = new ArrayList<>();

    private final Random random;
    private final Path directory;
    private final Path jarDirectory;
    private final int primaryPort;

    RandomConfiguration(long seed, Path directory, Path jarDirectory, int primaryPort)
            throws IOException {
        random = new Random(seed);
        this.directory = directory;
        this.jarDirectory = jarDirectory;
        this.primaryPort = primaryPort;
        mainFile = directory.resolve("main.conf");
        Files.createDirectories(directory.resolve("conf.d"));
        Files.createDirectories(directory.resolve("data"));
        writeSources();
    }

    private void writeSources() throws IOException {
        List<String> main = new ArrayList<>(List.of("# comment"));
        List<String> outer = new ArrayList<>();
        List<String> nested = new ArrayList<>();
        List<String> firstMatch = new ArrayList<>();
        List<String> secondMatch = new ArrayList<>();
        List<String> flagLines = new ArrayList<>();
        var sources =
                List.of(main, outer, nested, firstMatch, secondMatch, standardInput, flagLines);
        for (List<String> source : sources) {
            for (int count = random.nextInt(5); count > 0; count--) {
                source.add(String.join(" ", pickSetting()));
            }
            if (random.nextInt(5) == 0) {
                source.add(pick(List.of("replicaof", "slaveof")) + " 127.0.0.1 " + primaryPort);
            }
            USER_NAMES.stream()
                    .filter(_ -> random.nextInt(5) == 0)
                    .forEach(name -> source.add("user " + name + " " + pick(USER_RULES)));
        }
        for (String module : MODULE_NAMES) {
            if (random.nextBoolean()) {
                pick(sources).add("loadmodule " + jarDirectory.resolve(module + ".jar") + " a");
                pick(sources).add(module + ".word configured");
                pick(sources).add("rename-command " + module + ".get " + module + ".renamed");
            }
        }
        pick(sources).add("rename-command KEYS \"\"");
        pick(sources).add("rename-command FLUSHALL wipe");
        outer.add("include nested.conf");
        main.addAll(List.of("include outer.conf", "include conf.d/*.conf"));
        sources.forEach(source -> Collections.shuffle(source, random));
        main.addAll(
                0,
                List.of(
                        "dir " + directory,
                        "port 0",
                        "unixsocket " + directory.resolve("socket"),
                        "enable-module-command yes",
                        "enable-debug-command yes",
                        "enable-protected-configs yes"));
        if (random.nextBoolean()) {
            pick(List.of(main, standardInput, flagLines)).add("dir " + directory.resolve("data"));
        }
        Files.write(mainFile, main);
        Files.write(directory.resolve("outer.conf"), outer);
        Files.write(directory.resolve("nested.conf"), nested);
        Files.write(directory.resolve("conf.d/1.conf"), firstMatch);
        Files.write(directory.resolve("conf.d/2.conf"), secondMatch);
        flagLines.forEach(line -> flags.add("--" + line));
    }

    /** Returns a command that changes the configuration, and that the server may reject. */
    String pickChange() {
        String module = pick(MODULE_NAMES);
        return switch (random.nextInt(12)) {
            case 0 -> "ACL DELUSER " + pick(USER_NAMES);
            case 1, 2 -> "ACL SETUSER " + pick(USER_NAMES) + " " + pick(USER_RULES);
            case 3 -> "MODULE UNLOAD " + module;
            case 4 ->
                    "MODULE LOAD "
                            + jarDirectory.resolve(module + ".jar")
                            + pick(List.of("", " a"));
            case 5 -> "CONFIG SET " + module + ".word " + pick(List.of("changed", "initial"));
            case 6 -> "REPLICAOF " + pick(List.of("NO ONE", "127.0.0.1 " + primaryPort));
            case 7 -> "CONFIG SET dir " + pick(List.of(directory, directory.resolve("data")));
            default -> {
                List<String> setting = pickSetting();
                String value = setting.getLast();
                yield "CONFIG SET "
                        + setting.getFirst()
                        + " "
                        + (value.startsWith("\"") ? value : '"' + value + '"');
            }
        };
    }

    String pickRewriteCommand() {
        return random.nextInt(10) == 0 ? "DEBUG CONFIG-REWRITE-FORCE-ALL" : "CONFIG REWRITE";
    }

    private List<String> pickSetting() {
        List<String> setting = pick(SETTINGS);
        return List.of(setting.getFirst(), pick(setting.subList(1, setting.size())));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
