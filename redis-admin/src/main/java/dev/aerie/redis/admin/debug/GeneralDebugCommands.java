package dev.aerie.redis.admin.debug;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntaxes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.keyspace.DatabasesCron;
import dev.aerie.redis.core.keyspace.KeyChanges;
import dev.aerie.redis.core.processor.RejectionErrors;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.ExpiryControl;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.spi.AllocationBudget;
import dev.aerie.redis.store.spi.ExpiryMode;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** The DEBUG subcommands that belong to no one feature. */
public final class GeneralDebugCommands {
    private final DebugSubcommands debug;
    private final Store store;
    private final KeyChanges keyChanges;
    private final DatabasesCron databasesCron;
    private final ExpiryControl expiry;
    private final Cron cron;
    private final Log log;

    public GeneralDebugCommands(
            DebugSubcommands debug,
            Store store,
            KeyChanges keyChanges,
            DatabasesCron databasesCron,
            ExpiryControl expiry,
            Cron cron,
            Log log) {
        this.debug = debug;
        this.store = store;
        this.keyChanges = keyChanges;
        this.databasesCron = databasesCron;
        this.expiry = expiry;
        this.cron = cron;
        this.log = log;
    }

    public void register() {
        debug.add(
                "SLEEP seconds",
                3,
                "Blocks the command thread for the given time.",
                GeneralDebugCommands::sleep);
        debug.add("OBJECT key", -3, "Describes how a value is stored.", this::describeObject);
        debug.add(
                "POPULATE count [prefix [size]]",
                -3,
                "Creates string keys, without propagating them.",
                (call, db, reply) -> {
                    try {
                        populate(call, db, reply, store.budget());
                    } finally {
                        keyChanges.notifyUnloggedWrites();
                    }
                });
        debug.add(
                "PROTOCOL type",
                3,
                "Replies with a sample of a RESP3 type.",
                ProtocolSamples::writeSample);
        debug.add(
                "ERROR text",
                3,
                "Replies with this error.",
                (call, _, _) -> {
                    throw new CommandException(call.arg(2).toLatin1());
                });
        debug.add(
                "LOG text",
                3,
                "Writes a line to the log.",
                (call, _, reply) -> {
                    log.warning("DEBUG LOG: " + call.arg(2));
                    reply.ok();
                });
        debug.add(
                "SET-ACTIVE-EXPIRE 0|1",
                3,
                "With 0, keys and fields expire only when they are used.",
                (call, _, reply) -> {
                    databasesCron.enableActiveExpiry(call.asLong(2) != 0);
                    reply.ok();
                });
        debug.add(
                "SET-ALLOW-ACCESS-EXPIRED 0|1",
                3,
                "With 1, commands see keys and fields that have expired.",
                (call, _, reply) -> {
                    expiry.setExpiredAccessAllowed(call.asLong(2) != 0);
                    reply.ok();
                });
        debug.add(
                "QUICKLIST-PACKED-THRESHOLD size",
                3,
                "Gives list elements of this size a node each; with 0, as configured.",
                (call, _, reply) -> {
                    store.capListNodeBytes(parseByteCount(call.arg(2)));
                    reply.ok();
                });
        debug.add(
                "PAUSE-CRON 0|1",
                3,
                "With 1, no cron task runs.",
                (call, _, reply) -> {
                    cron.setPaused(call.asLong(2) != 0);
                    reply.ok();
                });
    }

    private static int parseByteCount(Bytes text) {
        try {
            return (int) Syntaxes.parseMemory(text.toLatin1(), 0, Integer.MAX_VALUE);
        } catch (SettingException e) {
            throw Errors.of(e.reason());
        }
    }

    private static void sleep(Call call, Db db, Reply reply) {
        long nanos = (long) (call.asDouble(2) * 1e9);
        long start = System.nanoTime();
        for (long remainingNanos = nanos;
                remainingNanos > 0;
                remainingNanos = nanos - (System.nanoTime() - start)) {
            LockSupport.parkNanos(remainingNanos);
        }
        reply.ok();
    }

    /** It also shows a key that has expired but is not yet deleted. */
    private void describeObject(Call call, Db db, Reply reply) {

        ExpiryMode mode = store.expiryMode();
        store.setExpiryMode(ExpiryMode.IGNORE);
        try (var value = db.peek(call.arg(2))) {
            if (!value.exists()) {
                throw Errors.noSuchKey();
            }
            reply.status(
                    "Value refcount:1 encoding:"
                            + value.encoding()
                            + debug.formatObjectFields(value)
                            + " memory:"
                            + value.memoryUsage()
                            + (value.frequency() < 0
                                    ? formatLruFields(value.idleSeconds(), db.now())
                                    : " lfu_freq:" + value.frequency()));
        } finally {
            store.setExpiryMode(mode);
        }
    }

    /** The last use on INFO's {@code lru_clock}, and the time since. */
    private static String formatLruFields(long idleSeconds, long nowMillis) {
        return " lru:%s lru_seconds_idle:%s"
                .formatted(Math.floorMod(nowMillis / 1_000 - idleSeconds, 1 << 24), idleSeconds);
    }

    private static void populate(Call call, Db db, Reply reply, AllocationBudget budget) {
        if (call.count() > 5) {
            throw Errors.subcommandSyntax(call);
        }
        long count = call.asCount(2);
        Bytes prefix = call.count() > 3 ? call.arg(3) : Bytes.of("key");
        int size = call.count() > 4 ? (int) call.asLong(4, 0, db.maxStringBytes()) : 0;
        for (long i = 0; i < count; i++) {
            if (!budget.tryReserveHeap(2L * (size + prefix.length()))) {
                throw new CommandException(RejectionErrors.OVER_BUDGET);
            }
            try (var value = db.forOverwrite(Bytes.of(prefix + ":" + i), Type.STRING)) {
                if (!value.exists()) {
                    Bytes text = Bytes.of("value:" + i);
                    value.set(size == 0 ? text : Bytes.of(Arrays.copyOf(text.toArray(), size)));
                }
            }
        }
        reply.ok();
    }
}
