package dev.aerie.redis.server.operations;

import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("peers")
class StockConfigTest {
    @Test
    void valkeysOwnFileStartsTheServer(@TempDir Path directory) throws IOException {
        Path stock = Path.of(System.getenv("AERIE_PEERS"), "../root/etc/valkey/valkey.conf");
        String placeless =
                Files.readString(stock)
                        .replaceAll("(?m)^(dir|logfile|pidfile|daemonize|port|bind|include) ", "#");
        var builder =
                AerieServer.builder()
                        .configFile(Files.writeString(directory.resolve("valkey.conf"), placeless))
                        .setting("dir", directory.toString())
                        .setting("loglevel", "warning");
        try (var server = builder.start();
                var client = new Client(server.port())) {
            client.send("CONFIG GET hide-user-*").expectMap("hide-user-data-from-log", "yes");
        }
    }
}
