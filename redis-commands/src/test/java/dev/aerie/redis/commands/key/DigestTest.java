package dev.aerie.redis.commands.key;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class DigestTest extends ServerTest {
    private static final String ZEROS = "0".repeat(40);

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    @Test
    void emptyDataHasAZeroDigest() {
        client.send("DEBUG DIGEST").expect(ZEROS);
        client.send("DEBUG DIGEST-VALUE a b").expectArray(ZEROS, ZEROS);
    }

    @Test
    void digestIgnoresEncodingAndInsertionOrder() {
        String packed = computeDigest("HSET h a 1 b 2; SADD s 1 2; ZADD z -0 a 1 b");
        client.run(
                "CONFIG SET hash-max-listpack-entries 0 zset-max-listpack-entries 0",
                "CONFIG SET set-max-listpack-entries 0 set-max-intset-entries 0");
        assertThat(computeDigest("ZADD z 1 b -0 a; SADD s 2 1; HSET h b 2 a 1")).isEqualTo(packed);
    }

    @Test
    void differentDataHasDifferentDigests() {
        var digests = new ArrayList<String>();
        """
        SET k a
        SET k b
        SET j a
        SET k a EX 9
        SET k a; MOVE k 1
        MSET k a j b
        MSET k b j a
        RPUSH k a
        RPUSH k ab c
        RPUSH k a bc
        RPUSH k bc a
        SADD k a
        SADD k a b
        ZADD k 1 a 2 b
        ZADD k 2 a 1 b
        HSET k a b
        HSET k b a
        HSETEX k EX 9 FIELDS 1 a b
        XADD k 1 a b
        XADD k 2 a b
        XADD k 1 a c
        """
                .lines()
                .forEach(commands -> digests.add(computeDigest(commands)));
        assertThat(digests).doesNotHaveDuplicates().doesNotContain(ZEROS);
    }

    private String computeDigest(String commands) {
        return client.run("FLUSHALL").run(commands.split("; ", -1)).call("DEBUG DIGEST").text();
    }
}
