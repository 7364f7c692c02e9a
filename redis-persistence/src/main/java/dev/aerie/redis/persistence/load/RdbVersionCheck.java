package dev.aerie.redis.persistence.load;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import dev.aerie.redis.store.rdb.RdbFlavour;

/**
 * The setting {@code rdb-version-check}: whether RDB versions above the supported ones are
 * accepted.
 */
public final class RdbVersionCheck {
    private enum Mode {
        STRICT,
        RELAXED
    }

    private final Setting<Mode> mode;
    private boolean skipsChecksum;

    public RdbVersionCheck(Settings settings) {
        mode =
                Setting.ofChoice("rdb-version-check", Mode.RELAXED)
                        .summary(
                                "Whether a file or payload of a later RDB version is rejected (`strict`) or tried (`relaxed`).")
                        .declareIn(settings);
    }

    public boolean accepts(int version) {
        return mode.get() == Mode.RELAXED || RdbFlavour.isKnown(version);
    }

    /** For tests that alter payloads. Their content is still validated in full. */
    public void setSkipsChecksum(boolean skipsChecksum) {
        this.skipsChecksum = skipsChecksum;
    }

    /** Returns whether {@code payload} has a valid checksum and an accepted version. */
    public boolean accepts(Bytes payload) {
        return (skipsChecksum
                        ? DumpPayloads.hasFooter(payload)
                        : DumpPayloads.hasValidFooter(payload))
                && accepts(DumpPayloads.getVersion(payload));
    }
}
