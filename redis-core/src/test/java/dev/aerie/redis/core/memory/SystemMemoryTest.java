package dev.aerie.redis.core.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class SystemMemoryTest {
    @Test
    void aSwapAllowanceCountsOnlyAsFarAsTheHostHasSwap() {
        assertThat(SystemMemory.computeLimitBytes(512, 512, OptionalLong.of(0))).isEqualTo(512);
        assertThat(SystemMemory.computeLimitBytes(512, 512, OptionalLong.of(100))).isEqualTo(612);
        assertThat(SystemMemory.computeLimitBytes(512, 512, OptionalLong.of(9_000)))
                .isEqualTo(1_024);
        assertThat(SystemMemory.computeLimitBytes(512, 512, OptionalLong.empty())).isEqualTo(1_024);
        assertThat(SystemMemory.computeLimitBytes(512, -1, OptionalLong.of(100))).isEqualTo(512);
    }

    @Test
    void anOptionThatTheJvmLacksIsNoLimit() {
        assertThat(SystemMemory.readLimitOption("NoSuchOption")).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theProcessIsWithinItsLimit() {
        assertThat(SystemMemory.readAnonymousBytes().orElseThrow())
                .isBetween(1L << 20, SystemMemory.readLimitBytes());
    }
}
