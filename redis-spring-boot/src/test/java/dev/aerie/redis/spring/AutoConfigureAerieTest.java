package dev.aerie.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.AerieServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.test.annotation.DirtiesContext;

class AutoConfigureAerieTest {
    private static final List<AerieServer> sharedServers = new ArrayList<>();
    private static AerieServer dirtiedServer;

    @AfterAll
    static void assertServersLiveAsLongAsTheirContexts() {
        assertThat(sharedServers).hasSize(4).containsOnly(sharedServers.getFirst());
        assertThat(sharedServers.getFirst().isRunning()).isTrue();
        assertThat(dirtiedServer.isRunning()).isFalse();
    }

    @SpringBootTest
    @AutoConfigureAerie
    abstract static class DefaultServerTests {
        @Autowired StringRedisTemplate redis;
        @Autowired AerieServer server;

        @RepeatedTest(2)
        void eachTestStartsWithoutKeys() {
            sharedServers.add(server);
            assertThat(redis.opsForValue().increment("count")).isEqualTo(1);
            assertThat(server.invoke("GET", "count").asLong()).isEqualTo(1);
        }
    }

    @Nested
    class First extends DefaultServerTests {}

    @Nested
    class Second extends DefaultServerTests {}

    /** Nothing listens on port 1, so the test fails if one of these properties is followed. */
    @Nested
    @SpringBootTest(
            properties = {
                "spring.data.redis.url=rediss://ann:wrong@127.0.0.1:1",
                "spring.data.redis.cluster.nodes=127.0.0.1:1",
                "spring.data.redis.ssl.enabled=true"
            })
    @AutoConfigureAerie(settings = "requirepass 'p@ss: word'", manualClock = true)
    @DirtiesContext
    class WithOtherConnectionProperties {
        @Test
        void theEmbeddedServerIsUsed(
                @Autowired StringRedisTemplate redis, @Autowired AerieServer server) {
            dirtiedServer = server;
            redis.opsForValue().set("code", "1234", Duration.ofMinutes(5));
            server.advanceClock(Duration.ofMinutes(2));
            assertThat(redis.getExpire("code")).isEqualTo(180);
        }
    }
}
