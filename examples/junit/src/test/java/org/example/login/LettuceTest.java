package org.example.login;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.aerie.redis.junit.AerieExtension;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.server.Fault;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(AerieExtension.class)
class LettuceTest {
    @Test
    void aCommandThatTimedOutMayStillRun(AerieServer server) {
        server.inject("INCR", Fault.lag(Duration.ofMinutes(1)));
        try (var client = RedisClient.create(server.uri().toString());
                var connection = client.connect()) {
            connection.setTimeout(Duration.ofMillis(100));
            assertThrows(
                    RedisCommandTimeoutException.class, () -> connection.sync().incr("orders"));

            server.clearFaults();
            connection.setTimeout(Duration.ofSeconds(20));
            assertEquals("1", connection.sync().get("orders"));
        }
    }
}
