package dev.aerie.redis.server.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class ManyServersTest {
    private static final int CYCLES = Integer.getInteger("aerie.cycles", 200);

    @Test
    void fiftyRunSideBySide() throws IOException {
        List<AerieServer> servers = new ArrayList<>();
        try {
            for (int i = 0; i < 50; i++) {
                servers.add(AerieServer.start());
                servers.getLast().invoke("SET", "number", i);
            }
            for (int i = 0; i < servers.size(); i++) {
                try (var client = new Client(servers.get(i).port())) {
                    client.send("INCR number").expect(i + 1);
                }
            }
        } finally {
            servers.forEach(AerieServer::close);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void startingAndClosingLeaksNothing() throws IOException {
        List<WeakReference<Host>> hosts = new ArrayList<>();
        var builder =
                AerieServer.builder()
                        .module(registrar -> hosts.add(new WeakReference<>(registrar.host())));
        cycle(builder, 10);
        long descriptors = entries("fd");
        long threads = entries("task");
        long offHeap = residentBytes() - Runtime.getRuntime().totalMemory();

        cycle(builder, CYCLES);

        // The slack is for the JVM, and for what other tests have left to end by itself.
        assertThat(entries("fd")).isLessThan(descriptors + 10);
        assertThat(entries("task")).isLessThan(threads + 10);
        assertThat(residentBytes() - Runtime.getRuntime().totalMemory())
                .isLessThan(offHeap + (160 << 20));
        Polling.waitUntil(
                "every server is garbage",
                () -> {
                    System.gc();
                    return hosts.stream().allMatch(host -> host.refersTo(null));
                });
    }

    /** Each server holds 2 MB off the heap when it is closed. */
    private static void cycle(AerieServer.Builder builder, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            try (var server = builder.start();
                    var client = new Client(server.port())) {
                client.send("SETRANGE k 2000000 x").expect(2_000_001);
            }
        }
    }

    private static long entries(String name) throws IOException {
        try (Stream<Path> entries = Files.list(Path.of("/proc/self", name))) {
            return entries.count();
        }
    }

    private static long residentBytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
