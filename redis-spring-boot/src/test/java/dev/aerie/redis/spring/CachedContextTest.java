package dev.aerie.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.junit.AerieExtension;
import dev.aerie.redis.server.AerieServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** A static {@link AerieExtension} under Spring's context cache. */
class CachedContextTest {
    private static final String FIXED_PORT = findFreePort();

    @SpringBootTest(properties = "spring.data.redis.timeout=5s")
    abstract static class SharedExtensionTests {
        @RegisterExtension static final AerieExtension AERIE = new AerieExtension();

        @DynamicPropertySource
        static void addPort(DynamicPropertyRegistry properties) {
            properties.add("spring.data.redis.host", () -> "127.0.0.1");
            properties.add("spring.data.redis.port", () -> AERIE.server().port());
        }

        @Test
        void theContextReachesTheServer(@Autowired StringRedisTemplate redis, AerieServer server) {
            assertThat(redis.opsForValue().increment("count")).isEqualTo(1);
            assertThat(server.invoke("GET", "count").asLong()).isEqualTo(1);
        }
    }

    @Nested
    class First extends SharedExtensionTests {}

    @Nested
    class Second extends SharedExtensionTests {}

    @Nested
    @SpringBootTest
    class FirstOnAFixedPort {
        @RegisterExtension static final AerieExtension AERIE = createOnFixedPort();

        @Test
        void theServerGetsThePort() {
            assertThat(AERIE.server().port()).asString().isEqualTo(FIXED_PORT);
        }
    }

    @Nested
    @SpringBootTest
    class SecondOnAFixedPort {
        @RegisterExtension static final AerieExtension AERIE = createOnFixedPort();

        @Test
        void theServerGetsThePort() {
            assertThat(AERIE.server().port()).asString().isEqualTo(FIXED_PORT);
        }
    }

    private static AerieExtension createOnFixedPort() {
        return new AerieExtension(AerieServer.builder().setting("port", FIXED_PORT));
    }

    private static String findFreePort() {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return Integer.toString(socket.getLocalPort());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
