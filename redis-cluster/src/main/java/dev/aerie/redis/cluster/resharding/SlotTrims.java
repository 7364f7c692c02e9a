package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.store.ClusterSlots;

/**
 * Deletes whole slots, and drives the slices in which the store reports trimmed and revealed keys.
 */
public final class SlotTrims {
    private static final int SLICE_KEYS = 512;

    private final ClusterSlots slots;
    private final Propagation propagation;
    private final ClientPause pause;
    private final CallContext context;
    private final WriteCounter writeCounter;
    private final Startup startup;
    private final ReplayState replay;
    private final Pacer pacer;
    private boolean keepsLeftovers;
    private long keyDelayMicros;

    SlotTrims(
            ClusterSlots slots,
            Propagation propagation,
            ClientPause pause,
            CallContext context,
            WriteCounter writeCounter,
            Startup startup,
            ReplayState replay,
            Clock clock) {
        this.replay = replay;
        this.slots = slots;
        this.propagation = propagation;
        this.pause = pause;
        this.context = context;
        this.writeCounter = writeCounter;
        this.startup = startup;
        pacer = new Pacer(clock);
    }

    /**
     * Applies DEBUG ASM-TRIM-METHOD.
     *
     * @param keepsKeys whether the keys of ended tasks stay, and stay visible
     * @param delayMicros the time that reporting one key takes; negative to report none
     */
    public void configureForTests(boolean keepsKeys, long delayMicros) {
        keepsLeftovers = keepsKeys;
        keyDelayMicros = delayMicros;
    }

    /** Returns whether the running command comes from a log or from the primary. */
    public boolean isReplaying() {
        return replay.isActive();
    }

    boolean keepsLeftovers() {
        return keepsLeftovers;
    }

    /** Returns whether the server may change its data on its own now. */
    boolean canWrite() {
        return isStarted() && !pause.isActive();
    }

    boolean isStarted() {
        return startup.whenReady().isDone();
    }

    /** As {@link #trim}, unless a command, a pause or the start-up prevents that. */
    boolean tryTrim(Slots trimmedSlots) {
        boolean canTrim = canWrite() && !keepsLeftovers && context.current() == null;
        if (canTrim) {
            trim(trimmedSlots);
        }
        return canTrim;
    }

    /** Deletes the keys of {@code trimmedSlots}, and propagates TRIMSLOTS. */
    void trim(Slots trimmedSlots) {
        deleteKeys(trimmedSlots);
        Effect command =
                propagation.write(0, "TRIMSLOTS").add("RANGES").add(trimmedSlots.ranges().size());
        trimmedSlots.toArguments().forEach(command::add);
        propagation.endUnit();
    }

    void deleteKeys(Slots trimmedSlots) {
        writeCounter.add(slots.trim(trimmedSlots.toBitSet()));
    }

    boolean runSlice() {
        boolean hasMore = slots.runRevealSlice();
        if (keyDelayMicros < 0 || !slots.hasTrimWork() || pause.isActive()) {
            return hasMore;
        }

        if (!pacer.tryStep(1_000 * keyDelayMicros * SLICE_KEYS)) {
            return hasMore;
        }
        slots.runTrimSlice(SLICE_KEYS);
        return true;
    }
}
