package dev.aerie.redis.server.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LrmEvictionTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"maxmemory-policy allkeys-lrm", "maxmemory-samples 20"};
    }

    @Test
    void onlyAModificationResetsTheIdleTime() {
        client.run("SET string v", "XADD stream 1-1 f v", "XGROUP CREATE stream group 0");
        clock.advance(Duration.ofSeconds(30));

        client.run("GET string", "TOUCH string", "SET string other NX", "XINFO GROUPS stream");
        client.send("OBJECT IDLETIME string").expect(30).send("OBJECT IDLETIME stream").expect(30);

        client.run("APPEND string x", "XREADGROUP GROUP group consumer STREAMS stream >");
        client.send("OBJECT IDLETIME string").expect(0).send("OBJECT IDLETIME stream").expect(0);
    }

    @Test
    void evictsKeysThatAreReadBeforeKeysThatAreWritten() {
        String value = "x".repeat(10_000);
        IntStream.range(0, 200)
                .forEach(i -> client.send("MSET read" + i, value, "written" + i, value).expectOk());
        clock.advance(Duration.ofSeconds(10));
        IntStream.range(0, 200).forEach(i -> client.run("SETRANGE written" + i + " 0 y"));
        clock.advance(Duration.ofSeconds(10));
        IntStream.range(0, 200).forEach(i -> client.run("STRLEN read" + i));

        long usedBytes = Long.parseLong(server.getInfoField("used_memory"));
        client.run("CONFIG SET maxmemory " + (usedBytes - 500_000), "SET trigger v");

        assertThat(client.call("KEYS read*").items()).hasSizeLessThan(180);
        assertThat(client.call("KEYS written*").items()).hasSize(200);
    }
}
