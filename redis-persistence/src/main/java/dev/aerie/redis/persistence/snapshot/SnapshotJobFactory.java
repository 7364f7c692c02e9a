package dev.aerie.redis.persistence.snapshot;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.persistence.disk.Spool;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.persistence.rdb.SnapshotEncoder;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbOutput;
import java.util.Locale;
import java.util.function.Function;

/** Creates snapshot jobs and their writer threads, as the RDB settings specify. */
public final class SnapshotJobFactory {
    /** A boolean that also takes Valkey's algorithm names, so that its config files work. */
    private static final class CompressionSyntax implements Syntax<Boolean> {
        @Override
        public Boolean parse(String text, Boolean current) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "yes", "lzf", "lz4", "zstd" -> true;
                case "no" -> false;
                default -> throw new SettingException("argument must be 'yes' or 'no'");
            };
        }

        @Override
        public String format(Boolean value) {
            return value ? "yes" : "no";
        }
    }

    private static final long DEFERRED_MEMORY_BYTES = 2 << 20;

    private final SpoolFactory spools;
    private final Wakeup wakeup;
    private final Setting<RdbFlavour> flavour;
    private final Setting<Boolean> compression;
    private final Setting<Boolean> checksum;
    private volatile int keyDelayMicros;

    public SnapshotJobFactory(SpoolFactory spools, Wakeup wakeup, Settings settings) {
        this.spools = spools;
        this.wakeup = wakeup;
        flavour =
                Setting.ofChoice("rdb-flavour", RdbFlavour.REDIS)
                        .summary(
                                "The RDB dialect in which files and DUMP store hash field TTLs: `redis` or `valkey`.")
                        .declareIn(settings);
        compression =
                Setting.of("rdbcompression", true, new CompressionSyntax())
                        .summary(
                                "Whether strings are compressed with LZF in RDB files and DUMP. Valkey's `lzf`, `lz4` and `zstd` mean `yes`.")
                        .declareIn(settings);
        checksum =
                Setting.ofBoolean("rdbchecksum", true)
                        .with(Setting.Trait.IMMUTABLE)
                        .summary(
                                "Whether RDB files get a checksum. One that is there is always checked.")
                        .declareIn(settings);
        Setting.ofInt("rdb-key-save-delay", 0, Integer.MIN_VALUE, Integer.MAX_VALUE)
                .with(Setting.Trait.HIDDEN)
                .declareIn(settings)
                .follow(micros -> keyDelayMicros = micros);
    }

    public RdbFlavour getFlavour() {
        return flavour.get();
    }

    public boolean isCompressionEnabled() {
        return compression.get();
    }

    /** Returns a job. If {@code delaysKeys}, {@code rdb-key-save-delay} applies to it. */
    SnapshotJob createJob(
            Function<RdbOutput, SnapshotEncoder> encoderFactory,
            SnapshotTarget target,
            boolean delaysKeys) {
        var options =
                new SnapshotWriterThread.Options(
                        compression.get(), checksum.get(), () -> delaysKeys ? keyDelayMicros : 0);
        Spool deferredValues = spools.createSpool(DEFERRED_MEMORY_BYTES);
        return new SnapshotJob(
                encoderFactory,
                target,
                new SnapshotWriterThread(target, options, deferredValues, wakeup));
    }
}
