package dev.aerie.redis.core.processor;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Prefetcher;
import dev.aerie.redis.store.key.PrefetchedBytes;

/**
 * Prefetches the keys and members of a batch of commands into the CPU cache. Their indexes come
 * from the commands' declarations.
 */
public final class KeyPrefetcher {
    /** More than this would push the first keys out of the cache before they are used. */
    private static final int MAX_ARGUMENTS = 1024;

    /** The pages of more keys would not stay in the TLB until their commands run. */
    private static final int KEYS_PER_STEP = 48;

    private final Prefetcher prefetcher;

    private boolean enabled = true;
    private int keyCount;
    private long totalBatches;
    private long totalKeys;

    public KeyPrefetcher(Prefetcher prefetcher) {
        this.prefetcher = prefetcher;
    }

    /** Declares the setting and the INFO fields of this prefetcher, and returns it. */
    public KeyPrefetcher register(Settings settings, InfoRegistry info) {
        Setting.ofInt("prefetch-batch-max-size", 16, 0, 128)
                .with(Setting.Trait.HIDDEN)
                .summary(
                        "With 0, the keys of clients' requests are not prefetched. All other values are equal.")
                .declareIn(settings)
                .follow(size -> enabled = size > 0);
        info.section(
                "stats",
                fields ->
                        fields.add("io_threaded_total_prefetch_batches", totalBatches)
                                .add("io_threaded_total_prefetch_entries", totalKeys));
        info.onReset(() -> totalBatches = totalKeys = 0);
        return this;
    }

    /**
     * Prefetches for the calls from index {@code from} on, and returns the index after the last one
     * that it has covered.
     */
    int prefetchBatch(Invocation[] batch, int from, int count) {
        if (!enabled) {
            return count;
        }
        keyCount = 0;
        int next = from;
        while (next < count && keyCount < KEYS_PER_STEP) {
            Invocation call = batch[next++];
            CommandEntry entry = call.entryIfKnown();
            if (entry != null) {
                addCall(call, entry);
            }
        }
        prefetcher.prefetch();
        if (keyCount > 1) { // a single key has no other cache miss to overlap with
            totalBatches++;
            totalKeys += keyCount;
        }
        return next;
    }

    private void addCall(Invocation call, CommandEntry entry) {
        CommandEntry.KeyPositions keys = entry.getPrefetchKeys();
        Command.Members members = entry.command().members();
        int end = Math.min(call.count(), MAX_ARGUMENTS);
        if (keys.first() >= end) {
            return;
        }
        Database database = call.client().database();
        boolean readsValues = members != null || entry.has(Flag.READONLY);
        addKey(database, call.arg(keys.first()), readsValues);
        if (members != null) {
            int index = members.first();
            while (index < end && prefetcher.addMember(call.arg(index)) && members.step() > 0) {
                index += members.step();
            }
        }
        Command.Seek seek = entry.command().seek();
        if (seek != null && seek.index() < end) {
            prefetcher.addSeek(call.arg(seek.index()), isScore(seek, call, end));
        }
        int last = Math.min(keys.last() < 0 ? call.count() + keys.last() : keys.last(), end - 1);
        for (int index = keys.first() + keys.step(); index <= last; index += keys.step()) {
            addKey(database, call.arg(index), readsValues);
        }
    }

    private static boolean isScore(Command.Seek seek, Invocation call, int end) {
        boolean isScore = seek.isScore();
        for (int index = seek.index() + 1; index < end && !isScore; index++) {
            isScore = call.is(index, seek.scoreKeyword());
        }
        return isScore;
    }

    private void addKey(Database database, PrefetchedBytes key, boolean withValue) {
        keyCount++;
        prefetcher.addKey(database, key);
        if (withValue) {
            prefetcher.addValue();
        }
    }
}
