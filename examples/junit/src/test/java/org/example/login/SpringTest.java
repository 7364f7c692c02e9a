package org.example.login;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.server.Fault;
import dev.aerie.redis.spring.AutoConfigureAerie;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.dao.DataAccessException;

@SpringBootTest
@AutoConfigureAerie
class SpringTest {
    @Autowired LoginCodes codes;
    @Autowired AerieServer server;

    @Test
    void aCodeWorksOnce() {
        String code = codes.issue("user");
        assertTrue(codes.redeem("user", code));
        assertFalse(codes.redeem("user", code));
    }

    @Test
    void aCodeExpires() {
        String code = codes.issue("user");
        server.advanceClock(Duration.ofMinutes(6));
        assertFalse(codes.redeem("user", code));
    }

    @Test
    void noCodeIsIssuedThatWasNotStored() {
        server.inject("SET", Fault.error("READONLY You can't write against a read only replica."));
        assertThrows(DataAccessException.class, () -> codes.issue("user"));
    }
}
