package dev.aerie.redis.admin.keyspace;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** BLESS, which protects keys from eviction. */
public final class BlessCommands {
    private static final String NO_EVICT = "NO-EVICT";
    private static final long DEFAULT_SCAN_COUNT = 1_024;

    /** The heap bytes of a copied key, beside its content. */
    private static final int KEY_COPY_OVERHEAD_BYTES = 48;

    private BlessCommands() {}

    public static void register(CommandTable commands, InfoRegistry info, Store store) {
        commands.add(
                Command.named("bless")
                        .since("8.12.0")
                        .group("generic")
                        .summary("Protects keys from eviction.")
                        .container(),
                declareSubcommand("set", 4)
                        .summary("Protects a key from eviction.")
                        .syntax("key NO-EVICT")
                        .flags(Flag.WRITE, Flag.DENYOOM, Flag.FAST)
                        .acl(Category.DANGEROUS)
                        .key(2, KeyFlag.RW)
                        .notifies(KeyEvent.generic("bless"))
                        .handler((call, db, reply) -> reply.oneIf(setFlag(call, db, true))),
                declareSubcommand("clear", 4)
                        .summary("Makes a key evictable again.")
                        .syntax("key NO-EVICT")
                        .flags(Flag.WRITE, Flag.FAST)
                        .acl(Category.DANGEROUS)
                        .key(2, KeyFlag.RW)
                        .notifies(KeyEvent.generic("unbless"))
                        .handler((call, db, reply) -> reply.oneIf(setFlag(call, db, false))),
                declareSubcommand("get", 3)
                        .summary("Returns the protection flags of a key.")
                        .syntax("key")
                        .flags(Flag.FAST)
                        .acl(Category.KEYSPACE)
                        .key(2, KeyFlag.RO)
                        .handler(BlessCommands::getFlags),
                declareSubcommand("scan", -4)
                        .summary("Iterates over the protected keys of the current database.")
                        .syntax("cursor:integer NO-EVICT [COUNT count:integer]")
                        .acl(Category.KEYSPACE)
                        .tips(
                                "nondeterministic_output",
                                "request_policy:special",
                                "response_policy:special")
                        .handler(BlessCommands::scanKeys));
        info.section(
                "stats",
                fields ->
                        fields.add(
                                "blessed_keys",
                                IntStream.range(0, store.databaseCount())
                                        .mapToLong(index -> store.database(index).noEvictKeyCount())
                                        .sum()));
    }

    private static CommandBuilder declareSubcommand(String name, int arity) {
        return Command.named("bless|" + name).arity(arity).since("8.12.0").group("generic");
    }

    private static boolean setFlag(Call call, Db db, boolean isNoEvict) {
        requireFlagName(call);
        try (var value = db.forWrite(call.arg(2), Type.ANY)) {
            return Store.setNoEvict(value, isNoEvict);
        }
    }

    private static void getFlags(Call call, Db db, Reply reply) {
        try (var value = db.peek(call.arg(2))) {
            if (!value.exists()) {
                throw Errors.noSuchKey();
            }
            if (Store.isNoEvict(value)) {
                reply.array(1);
                reply.bulk(NO_EVICT);
            } else {
                reply.array(0);
            }
        }
    }

    private static void scanKeys(Call call, Db db, Reply reply) {
        long cursor = parseCursor(call.arg(2));
        requireFlagName(call);
        if (call.count() != 4 && !(call.count() == 6 && call.is(4, "COUNT"))) {
            throw Errors.syntax();
        }
        long count = call.count() == 4 ? DEFAULT_SCAN_COUNT : call.asLong(5, 1, Long.MAX_VALUE);
        List<Bytes> keys = new ArrayList<>();
        long nextCursor =
                Client.of(call)
                        .database()
                        .scanNoEvictKeys(
                                cursor,
                                count,
                                key -> {
                                    db.reserveMemory((long) key.length() + KEY_COPY_OVERHEAD_BYTES);
                                    keys.add(key.copy());
                                });
        reply.array(2);
        reply.bulk(nextCursor);
        reply.array(keys.size());
        keys.forEach(reply::bulk);
    }

    private static long parseCursor(Bytes text) {
        try {
            return Long.parseUnsignedLong(text.toLatin1());
        } catch (NumberFormatException _) {
            throw Errors.of("invalid cursor");
        }
    }

    private static void requireFlagName(Call call) {
        if (!call.is(3, NO_EVICT)) {
            throw Errors.syntax();
        }
    }
}
