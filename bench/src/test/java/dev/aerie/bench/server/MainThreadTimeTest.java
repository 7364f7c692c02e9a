package dev.aerie.bench.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;

class MainThreadTimeTest {
    @Test
    void spinWaitTimeIsExcluded() {
        var before = new MainThreadTime(1, Optional.of(1.0));
        assertThat(new MainThreadTime(4, Optional.of(2.0)).getNanosSince(before)).isEqualTo(1e9);
        assertThat(new MainThreadTime(4, Optional.empty()).getNanosSince(before)).isEqualTo(3e9);
    }
}
