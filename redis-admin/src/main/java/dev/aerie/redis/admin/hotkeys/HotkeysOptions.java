package dev.aerie.redis.admin.hotkeys;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.core.runtime.SlotOwnership;
import dev.aerie.redis.store.key.HashSlots;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The arguments of HOTKEYS START. */
final class HotkeysOptions {
    boolean tracksCpu;
    boolean tracksNet;
    int keyCount = 10;

    /** 0 if tracking runs until HOTKEYS STOP. */
    long durationMillis;

    int sampleRatio = 1;

    /** Null if the keys of all slots are tracked. */
    @Nullable BitSet slots;

    /** Parses {@code call}. {@code ownership} is null unless the server is in cluster mode. */
    HotkeysOptions(Call call, @Nullable SlotOwnership ownership) {
        for (int index = parseMetrics(call); index < call.count(); index += 2) {
            if (index + 1 == call.count()) {
                throw Errors.syntax();
            } else if (call.is(index, "COUNT")) {
                keyCount = (int) call.asLong(index + 1, 1, 64, "COUNT must be between 1 and 64");
            } else if (call.is(index, "DURATION")) {
                durationMillis =
                        1_000
                                * call.asLong(
                                        index + 1,
                                        0,
                                        1_000_000,
                                        "DURATION must be between 0 and 1000000");
            } else if (call.is(index, "SAMPLE")) {
                sampleRatio =
                        (int)
                                call.asLong(
                                        index + 1,
                                        1,
                                        Integer.MAX_VALUE,
                                        "SAMPLE ratio must be positive");
            } else if (!call.is(index, "SLOTS")) {
                throw Errors.syntax();
            } else if (ownership == null) {
                throw Errors.of("SLOTS parameter cannot be used in non-cluster mode");
            } else if (slots != null) {
                throw Errors.of("SLOTS parameter already specified");
            } else {
                slots = parseSlots(call, index + 1, ownership);
                index += slots.cardinality();
            }
        }
    }

    /** Returns the index after the metrics. As in Redis, an unknown one is skipped. */
    private int parseMetrics(Call call) {
        if (call.count() < 4 || !call.is(2, "METRICS")) {
            throw Errors.of("METRICS parameter is required");
        }
        int end = 4 + (int) call.asLong(3, 1, 2, "METRICS count must be > 0 and <= 2");
        if (end > call.count()) {
            throw Errors.of("METRICS count does not match number of metric types provided");
        }
        tracksCpu = hasMetric(call, end, "CPU");
        tracksNet = hasMetric(call, end, "NET");
        if (!tracksCpu && !tracksNet) {
            throw Errors.of("METRICS no valid metrics passed. Supported: CPU|NET");
        }
        return end;
    }

    private static boolean hasMetric(Call call, int end, String name) {
        long count = IntStream.range(4, end).filter(index -> call.is(index, name)).count();
        if (count > 1) {
            throw Errors.of("METRICS " + name + " defined more than once!");
        }
        return count == 1;
    }

    private static BitSet parseSlots(Call call, int countIndex, SlotOwnership ownership) {
        long count =
                call.asLong(
                        countIndex,
                        1,
                        HashSlots.COUNT,
                        "SLOTS count must be between 1 and " + HashSlots.COUNT);
        if (countIndex + count >= call.count()) {
            throw Errors.of("not enough slot numbers provided");
        }
        var slots = new BitSet();
        for (int i = 1; i <= count; i++) {
            int slot =
                    (int)
                            call.asLong(
                                    countIndex + i,
                                    0,
                                    HashSlots.COUNT - 1,
                                    "Invalid or out of range slot");
            if (!ownership.isOwnedByNode(slot)) {
                throw Errors.of("slot " + slot + " not handled by this node");
            }
            slots.set(slot);
        }
        if (slots.cardinality() < count) {
            throw Errors.of("duplicate slot number");
        }
        return slots;
    }
}
