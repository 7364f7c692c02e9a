package dev.aerie.redis.server.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An unknown setting is a startup error, so every setting of both peers must be known. */
@Tag("peers")
class SettingsTest {
    @ParameterizedTest
    @ValueSource(strings = {RedisPeer.REDIS, RedisPeer.VALKEY})
    void everySettingOfThePeerIsKnown(String program) throws IOException {
        try (var server = AerieServer.builder().start();
                var aerie = new Client(server.port());
                var peer = new RedisPeer(program, List.of());
                var peerClient = new Client(peer.port())) {
            List<String> names = getSettingNames(peerClient);
            assertThat(names)
                    .contains("maxmemory")
                    .filteredOn(name -> aerie.call("CONFIG GET", name).items().isEmpty())
                    .isEmpty();
        }
    }

    private static List<String> getSettingNames(Client server) {
        List<String> pairs = server.call("CONFIG GET *").texts();
        return IntStream.range(0, pairs.size() / 2).mapToObj(i -> pairs.get(2 * i)).toList();
    }
}
