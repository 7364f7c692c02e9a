package dev.aerie.redis.core.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** The version numbers that a server reports. */
public final class Version {
    /** The Redis release whose behaviour Aerie has. Clients choose their features by it. */
    public static final String REDIS = "8.12.2";

    private Version() {}

    /** Returns Aerie's own version, which the build writes to a resource. */
    public static String readAerieVersion() throws IOException {
        try (InputStream text = Version.class.getResourceAsStream("version.txt")) {
            return new String(Objects.requireNonNull(text).readAllBytes(), UTF_8).strip();
        }
    }
}
