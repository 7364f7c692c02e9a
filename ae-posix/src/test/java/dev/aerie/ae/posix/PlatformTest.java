package dev.aerie.ae.posix;

import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** This module's tests run without native access. */
final class PlatformTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void reportsTheMissingJvmOption() {
        assertThatIOException()
                .isThrownBy(Platform::requireNativeAccess)
                .withMessageEndingWith("--enable-native-access=dev.aerie.ae.posix");
    }
}
