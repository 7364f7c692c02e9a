package dev.aerie.redis.server.embedding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.aerie.redis.server.AerieServer;
import io.lettuce.core.RedisURI;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.RedisClient;

class InvokeAndUriTest {
    private static final String PASSWORD = "p@ss:/ w+rd%é";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1",
                "multi",
                "WATCH k",
                "SUBSCRIBE c",
                "PSUBSCRIBE *",
                "MONITOR",
                "AUTH default x",
                "HELLO 3",
                "CLIENT SETNAME n",
                "client tracking on",
                "READONLY"
            })
    void invokeRejectsCommandsThatChangeTheConnection(String line) throws IOException {
        String[] words = line.split(" ");
        Object[] arguments = Arrays.copyOfRange(words, 1, words.length, Object[].class);
        try (var server = AerieServer.start()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> server.invoke(words[0], arguments))
                    .withMessageContaining("connect()");
        }
    }

    @Test
    void theUriFollowsRequirepass() throws IOException {
        try (var server = AerieServer.start()) {
            assertThat(server.uri()).hasToString("redis://127.0.0.1:" + server.port());
            server.invoke("CONFIG", "SET", "requirepass", PASSWORD);
            assertClientsAuthenticate(server);
        }
    }

    @Test
    void theUriHasTheDeclaredPasswordOfTheDefaultUser() throws IOException {
        try (var server =
                AerieServer.builder()
                        .setting("user", "default", "on", ">" + PASSWORD, "~*", "+@all")
                        .setting("user", "other", "on", ">wrong")
                        .start()) {
            assertClientsAuthenticate(server);
        }
    }

    private static void assertClientsAuthenticate(AerieServer server) {
        try (var jedis = RedisClient.create(server.uri());
                var lettuce = io.lettuce.core.RedisClient.create(RedisURI.create(server.uri()))) {
            jedis.set("k", "v");
            assertThat(lettuce.connect().sync().get("k")).isEqualTo("v");
        }
    }
}
