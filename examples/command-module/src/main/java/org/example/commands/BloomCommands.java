package org.example.commands;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.value.ObjectValue;
import dev.aerie.redis.api.value.Type;
import java.util.Map;

/** The Bloom filter type, with its commands, its setting and its INFO field. */
final class BloomCommands {
    private static final Type<ObjectValue<BloomFilter>> BLOOM = Type.of("bloom", BloomFilter.CODEC);
    private static final double DEFAULT_ERROR_RATE = 0.01;

    private final Setting<Long> defaultCapacity =
            Setting.ofLong("example.bloom-capacity", 1_000, 1, 10_000_000)
                    .summary("How many items a filter is made for, unless it was reserved.");
    private long additions;

    private BloomCommands() {}

    static void install(Registrar registrar) {
        var commands = new BloomCommands();
        commands.defaultCapacity.declareIn(registrar.settings());
        registrar.info(() -> Map.of("bloom_additions", commands.additions));
        registrar.add(BLOOM);
        registrar.add(
                Command.named("bloom.reserve")
                        .arity(4)
                        .summary(
                                "Makes a filter that errs at this rate once it holds so many items.")
                        .syntax("key error-rate:double capacity:integer")
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, INSERT)
                        .notifies(KeyEvent.module("bloom.reserve"))
                        .handler(BloomCommands::reserve),
                Command.named("bloom.add")
                        .arity(3)
                        .summary("Adds an item, and replies with whether it is certainly new.")
                        .syntax("key item")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, ACCESS, INSERT)
                        .notifies(KeyEvent.module("bloom.add"))
                        .handler(commands::add),
                Command.named("bloom.exists")
                        .arity(3)
                        .summary("Replies with whether an item may have been added.")
                        .syntax("key item")
                        .flags(READONLY, FAST)
                        .key(1, RO, ACCESS)
                        .handler(BloomCommands::exists));
    }

    private static void reserve(Call call, Db db, Reply reply) {
        double errorRate = call.asDouble(2);
        long capacity = call.asLong(3, 1, Long.MAX_VALUE, "capacity must be positive");
        if (errorRate <= 0 || errorRate >= 1) {
            throw Errors.of("error rate must be between 0 and 1");
        }
        var value = db.forWrite(call.arg(1), BLOOM);
        if (value.exists()) {
            throw Errors.of("the filter exists already");
        }
        value.set(BloomFilter.sizedFor(capacity, errorRate));
        reply.ok();
    }

    private void add(Call call, Db db, Reply reply) {
        var value = db.forWrite(call.arg(1), BLOOM);
        Bytes item = call.arg(2);
        if (!value.exists()) {
            value.set(BloomFilter.sizedFor(defaultCapacity.get(), DEFAULT_ERROR_RATE));
            // The setting may differ where this is replayed, so the size is spelled out.
            call.propagate("BLOOM.RESERVE")
                    .add(value.key())
                    .add("" + DEFAULT_ERROR_RATE)
                    .add(defaultCapacity.get());
            call.propagate("BLOOM.ADD").add(value.key()).add(item);
        }
        boolean isNew = !value.get().mayContain(item);
        if (isNew) {
            value.edit(filter -> filter.add(item));
            additions++;
        }
        reply.oneIf(isNew);
    }

    private static void exists(Call call, Db db, Reply reply) {
        BloomFilter filter = db.forRead(call.arg(1), BLOOM).get();
        reply.oneIf(filter != null && filter.mayContain(call.arg(2)));
    }
}
