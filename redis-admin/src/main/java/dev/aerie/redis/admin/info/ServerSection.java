package dev.aerie.redis.admin.info;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.runtime.ClusterMode;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The INFO fields that identify the server. */
public final class ServerSection {
    private static final int RUN_ID_BYTES = 20;
    private static final String OPERATING_SYSTEM =
            String.join(
                    " ",
                    System.getProperty("os.name"),
                    System.getProperty("os.version"),
                    System.getProperty("os.arch"));

    private final SettingRegistry settings;
    private final Clock clock;
    private final EventLoop loop;
    private final Listeners listeners;
    private final ClusterMode clusterMode;
    private final Cron cron;
    private final Setting<String> availabilityZone;
    private final String aerieVersion;
    private final long startNanos;
    private @Nullable String runId;

    public ServerSection(
            SettingRegistry settings,
            Clock clock,
            EventLoop loop,
            Listeners listeners,
            ClusterMode clusterMode,
            Cron cron)
            throws IOException {
        this.settings = settings;
        this.clock = clock;
        this.loop = loop;
        this.listeners = listeners;
        this.clusterMode = clusterMode;
        this.cron = cron;
        availabilityZone =
                Setting.ofText("availability-zone", "")
                        .summary(
                                "The zone that INFO reports as availability_zone, for clients that prefer replicas in their own.")
                        .declareIn(settings);
        aerieVersion = Version.readAerieVersion();
        startNanos = clock.nanoTime();
    }

    public void register(InfoRegistry info) {
        info.section("server", this::addInfoFields);
        info.section(
                "cluster",
                fields -> fields.add("cluster_enabled", clusterMode.isEnabled() ? 1 : 0));
    }

    private void addInfoFields(InfoFields fields) {
        var uptime = Duration.ofNanos(clock.nanoTime() - startNanos);
        Path file = settings.file();
        fields.add("redis_version", Version.REDIS)
                .add("aerie_version", aerieVersion)
                .add("redis_mode", clusterMode.name())
                .add("os", OPERATING_SYSTEM)
                .add("arch_bits", Long.SIZE)
                .add("multiplexing_api", loop.backendName())
                .add("java_version", System.getProperty("java.runtime.version"))
                .add("process_id", ProcessHandle.current().pid())
                .add("run_id", getRunId())
                .add("tcp_port", listeners.port())
                .add("server_time_usec", clock.unixMicros())
                .add("uptime_in_seconds", uptime.toSeconds())
                .add("uptime_in_days", uptime.toDays())
                .add("lru_clock", clock.unixMillis() / 1_000 % (1 << 24))
                .add("config_file", file != null ? file.toString() : "")
                .add("hz", cron.hz())
                .add("configured_hz", cron.hz());
        if (!availabilityZone.get().isEmpty()) {
            fields.add("availability_zone", availabilityZone.get());
        }
    }

    /** Generates the id on first use, which keeps the security providers off the start-up path. */
    private String getRunId() {
        if (runId == null) {
            byte[] random = new byte[RUN_ID_BYTES];
            new SecureRandom().nextBytes(random);
            runId = HexFormat.of().formatHex(random);
        }
        return runId;
    }
}
