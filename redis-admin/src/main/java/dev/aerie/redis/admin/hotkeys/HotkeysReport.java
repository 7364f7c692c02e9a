package dev.aerie.redis.admin.hotkeys;

import dev.aerie.redis.admin.info.ProcessCpuTime;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.runtime.SlotOwnership;
import dev.aerie.redis.store.key.HashSlots;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Writes the map that HOTKEYS GET returns. */
final class HotkeysReport {
    private final HotkeysSession session;
    private final HotkeysOptions options;
    private final Reply reply;
    private int fieldCount;

    HotkeysReport(HotkeysSession session, Reply reply) {
        this.session = session;
        this.options = session.options;
        this.reply = reply;
    }

    void write(@Nullable SlotOwnership ownership) {
        reply.begin();
        writeInteger("tracking-active", session.isActive() ? 1 : 0);
        writeInteger("sample-ratio", options.sampleRatio);
        writeSlotRanges(
                Objects.requireNonNullElseGet(options.slots, () -> getServedSlots(ownership)));
        writeTotals("%s-us", totals -> totals.nanos / 1_000);
        writeTotals("net-bytes-%s", totals -> totals.netBytes);
        writeInteger("collection-start-time-unix-ms", session.startUnixMillis);
        writeInteger("collection-duration-ms", session.getDurationMillis());
        ProcessCpuTime cpuTime = session.getCpuTime();
        if (options.tracksCpu && cpuTime.isKnown()) {
            writeInteger("total-cpu-time-user-ms", cpuTime.userMillis());
            writeInteger("total-cpu-time-sys-ms", cpuTime.systemMillis());
        }
        if (options.tracksNet) {
            writeInteger("total-net-bytes", session.bytesByKey.getTotalWeight());
        }
        if (options.tracksCpu) {
            writeKeys("by-cpu-time-us", session.nanosByKey, 1_000);
        }
        if (options.tracksNet) {
            writeKeys("by-net-bytes", session.bytesByKey, 1);
        }
        reply.endMap(fieldCount);
    }

    private static BitSet getServedSlots(@Nullable SlotOwnership ownership) {
        var slots = new BitSet();
        for (int slot = 0; slot < HashSlots.COUNT; slot++) {
            slots.set(slot, ownership == null || ownership.isOwnedByShard(slot));
        }
        return slots;
    }

    private void writeSlotRanges(BitSet slots) {
        writeName("selected-slots");
        reply.begin();
        int rangeCount = 0;
        for (int first = slots.nextSetBit(0); first >= 0; rangeCount++) {
            int last = slots.nextClearBit(first) - 1;
            reply.array(first == last ? 1 : 2);
            reply.integer(first);
            if (first != last) {
                reply.integer(last);
            }
            first = slots.nextSetBit(last + 1);
        }
        reply.endArray(rangeCount);
    }

    private void writeTotals(String namePattern, ToLongFunction<HotkeysSession.Totals> figure) {
        if (options.slots != null && options.sampleRatio > 1) {
            writeInteger(
                    namePattern.formatted("sampled-commands-selected-slots"),
                    figure.applyAsLong(session.sampledCalls));
        }
        if (options.slots != null) {
            writeInteger(
                    namePattern.formatted("all-commands-selected-slots"),
                    figure.applyAsLong(session.callsInSelectedSlots));
        }
        writeInteger(
                namePattern.formatted("all-commands-all-slots"),
                figure.applyAsLong(session.allCalls));
    }

    private void writeKeys(String name, HeavyHitters keys, int weightPerUnit) {
        writeName(name);
        List<HeavyHitters.KeyCounter> heaviest = keys.getHeaviest(options.keyCount);
        reply.array(2L * heaviest.size());
        for (HeavyHitters.KeyCounter counter : heaviest) {
            reply.bulk(counter.key);
            reply.integer(Math.ceilDiv(counter.weight, weightPerUnit));
        }
    }

    private void writeInteger(String name, long value) {
        writeName(name);
        reply.integer(value);
    }

    private void writeName(String name) {
        fieldCount++;
        reply.bulk(name);
    }
}
