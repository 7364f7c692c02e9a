package dev.aerie.redis.commands.hyperloglog;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.MAY_REPLICATE;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.value.Type;

/** PFADD, PFCOUNT and PFMERGE, and the registration of all HyperLogLog commands. */
public final class HyperLogLogFamily {
    private static final KeyEvent PFADD = KeyEvent.string("pfadd");

    private final HllCodec codec;

    private HyperLogLogFamily(HllCodec codec) {
        this.codec = codec;
    }

    public static void install(Registrar registrar) {
        Setting<Long> maxSparseBytes =
                Setting.ofMemory("hll-sparse-max-bytes", 3_000, 0, Long.MAX_VALUE)
                        .summary(
                                "The maximum size of a sparse HyperLogLog before it is converted to the 12 KB dense encoding.")
                        .declareIn(registrar.settings());
        var codec = new HllCodec(maxSparseBytes);
        var family = new HyperLogLogFamily(codec);
        registrar.add(
                declareCommand("pfadd", -2)
                        .summary("Adds elements to a HyperLogLog, and returns 1 if it changed.")
                        .syntax("key [element]...")
                        .complexity("O(N) for N elements")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, INSERT)
                        .notifies(PFADD)
                        .handler(family::pfadd),
                declareCommand("pfcount", -2)
                        .summary("Returns the estimated cardinality of the union of HyperLogLogs.")
                        .syntax("key...")
                        .complexity("O(N) for N keys")
                        .flags(READONLY, MAY_REPLICATE)
                        .keys(1, -1, 1, RW, ACCESS)
                        .handler(family::pfcount),
                declareCommand("pfmerge", -2)
                        .summary("Merges HyperLogLogs into a destination key.")
                        .syntax("destkey:key [sourcekey:key]...")
                        .complexity("O(N) for N keys")
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, ACCESS, INSERT)
                        .keys(2, -1, 1, RO, ACCESS)
                        .notifies(PFADD)
                        .handler(family::pfmerge));
        new HllDebugCommands(codec).install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity) {
        return Command.named(name).arity(arity).since("2.8.9").acl(Category.HYPERLOGLOG);
    }

    private void pfadd(Call call, Db db, Reply reply) {
        try (var value = db.forWrite(call.arg(1), Type.STRING)) {
            boolean changed = codec.beginAdding(value);
            for (int i = 2; i < call.count(); i++) {
                changed |= codec.addElement(value, call.arg(i));
            }
            if (changed) {
                codec.finishAdding(value);
            }
            reply.oneIf(changed);
        }
    }

    private void pfcount(Call call, Db db, Reply reply) {
        if (call.count() == 2) {
            reply.integer(countSingleKey(call.arg(1), db));
        } else {
            computeUnion(call, db);
            reply.integer(codec.estimateUnion());
        }
    }

    /** Caches the cardinality in the header, which modifies the key and is propagated. */
    private long countSingleKey(Bytes key, Db db) {
        try (var value = db.forRead(key, Type.STRING)) {
            if (!value.exists()) {
                return 0;
            }
            HllHeader.validate(value);
            if (HllHeader.hasCachedCount(value)) {
                return HllHeader.getCachedCount(value);
            }
        }
        try (var value = db.forWrite(key, Type.STRING)) {
            long estimate = codec.estimateCardinality(value);
            HllHeader.setCachedCount(value, estimate);
            return estimate;
        }
    }

    private void pfmerge(Call call, Db db, Reply reply) {
        boolean anyDense = computeUnion(call, db);
        try (var target = db.forWrite(call.arg(1), Type.STRING)) {
            codec.storeUnion(target, anyDense);
        }
        reply.ok();
    }

    /** Computes the union of all keys of {@code call}, and returns whether any is dense. */
    private boolean computeUnion(Call call, Db db) {
        codec.clearUnion();
        boolean anyDense = false;
        for (int i = 1; i < call.count(); i++) {
            try (var value = db.forRead(call.arg(i), Type.STRING)) {
                if (value.exists()) {
                    HllHeader.validate(value);
                    codec.addToUnion(value);
                    anyDense |= HllHeader.isDense(value);
                }
            }
        }
        return anyDense;
    }
}
