package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.ManualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LockTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void rejectingASecondServerInTheJvmLeavesOtherProcessesLockedOut(@TempDir Path directory)
            throws IOException {
        var dataDirectory = new DataDirectory(directory, new ManualClock());
        try (var _ = dataDirectory.start("save 3600 1")) {
            assertThatThrownBy(() -> dataDirectory.start("save 3600 1", "loglevel nothing"))
                    .hasMessageContaining("Another server is using");
            Object inode = Files.getAttribute(dataDirectory.resolve("dump.rdb.lock"), "unix:ino");
            assertThat(Path.of("/proc/locks")).content().contains(":" + inode + " ");
        }
    }
}
