package dev.aerie.redis.server.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.testkit.ManualClock;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProgressJobTest {
    private static final class CountingJob implements LoadingState.Job {
        private long loadedBytes;

        @Override
        public long getTotalBytes() {
            return 10_000;
        }

        @Override
        public long getLoadedBytes() {
            return loadedBytes;
        }

        @Override
        public boolean loadSlice(int steps) {
            loadedBytes += steps;
            return loadedBytes == getTotalBytes();
        }

        @Override
        public void close() {}
    }

    @Test
    void printsOnceASecond() throws IOException {
        var clock = new ManualClock();
        var out = new ByteArrayOutputStream();
        var job = new ProgressJob(new CountingJob(), clock, new PrintStream(out, true, UTF_8));
        while (!job.loadSlice(1_000)) {
            clock.advance(Duration.ofMillis(250));
        }
        assertThat(out.toString(UTF_8).lines())
                .containsExactly(" 40%  4,000 of 10,000 bytes", " 80%  8,000 of 10,000 bytes");
    }
}
