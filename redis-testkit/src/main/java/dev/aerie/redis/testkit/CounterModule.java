package dev.aerie.redis.testkit;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.value.Codec;
import dev.aerie.redis.api.value.ObjectValue;
import dev.aerie.redis.api.value.Type;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** A module with one value type: a counter whose reported memory usage is its value. */
public final class CounterModule implements CommandModule, Codec<AtomicLong> {
    /** A counter at this number cannot be saved. */
    public static final long UNSAVABLE = 13;

    private final Type<ObjectValue<AtomicLong>> counter = Type.of("counter", this);

    public CounterModule() {}

    public static Command createKeyCommand(String name, Handler handler, Flag... flags) {
        return Command.named(name)
                .arity(-2)
                .flags(flags)
                .key(1, KeyFlag.RW, KeyFlag.ACCESS, KeyFlag.UPDATE)
                .notifies(KeyEvent.module(name))
                .handler(handler);
    }

    @Override
    public void install(Registrar registrar) {
        registrar.add(counter);
        registrar.add(
                createKeyCommand(
                        "counter.add",
                        (call, db, reply) -> {
                            long amount = call.asLong(2);
                            var value = db.forWrite(call.arg(1), counter);
                            if (!value.exists()) {
                                value.set(new AtomicLong());
                            }
                            value.edit(count -> count.addAndGet(amount));
                            reply.integer(Objects.requireNonNull(value.get()).get());
                        },
                        WRITE,
                        DENYOOM),
                createKeyCommand(
                        "counter.get",
                        (call, db, reply) -> {
                            AtomicLong count = db.forRead(call.arg(1), counter).get();
                            reply.integer(count == null ? -1 : count.get());
                        },
                        READONLY),
                createKeyCommand(
                        "counter.await",
                        (call, db, reply) -> {
                            AtomicLong count = db.forRead(call.arg(1), counter).get();
                            if (count != null && count.get() >= call.asLong(2)) {
                                reply.integer(count.get());
                            } else {
                                call.block(counter, 1, 1, 1_000);
                            }
                        },
                        READONLY,
                        Flag.BLOCKING));
    }

    @Override
    public void save(AtomicLong count, DataOutput out) throws IOException {
        if (count.get() == UNSAVABLE) {
            throw new IOException("unlucky");
        }
        out.writeLong(count.get());
    }

    @Override
    public AtomicLong load(DataInput in) throws IOException {
        return new AtomicLong(in.readLong());
    }

    @Override
    public long memoryUsage(AtomicLong count) {
        return count.get();
    }
}
