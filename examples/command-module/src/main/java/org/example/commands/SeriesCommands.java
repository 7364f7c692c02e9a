package org.example.commands;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;

/** The commands of the off-heap {@link Series} type. */
final class SeriesCommands {
    private static final Type<BlockValue> SERIES = Type.ofBlocks("ex-series", new SeriesCodec());

    private SeriesCommands() {}

    static void install(Registrar registrar) {
        registrar.add(SERIES);
        registrar.addInCategory(
                "series",
                Command.named("series.add")
                        .arity(-3)
                        .summary("Appends samples, and returns the length of the series.")
                        .syntax("key sample:double...")
                        .flags(Flag.WRITE, Flag.DENYOOM, Flag.FAST)
                        .key(1, KeyFlag.RW, KeyFlag.INSERT)
                        .notifies(KeyEvent.module("series.add"))
                        .handler(SeriesCommands::addSamples),
                Command.named("series.get")
                        .arity(3)
                        .summary("Returns the sample at an index, or null.")
                        .syntax("key index:integer")
                        .flags(Flag.READONLY, Flag.FAST)
                        .key(1, KeyFlag.RO, KeyFlag.ACCESS)
                        .handler(SeriesCommands::getSample),
                Command.named("series.sum")
                        .arity(2)
                        .summary("Returns the sum of all samples.")
                        .syntax("key")
                        .flags(Flag.READONLY)
                        .key(1, KeyFlag.RO, KeyFlag.ACCESS)
                        .handler(SeriesCommands::sumSamples));
    }

    private static void addSamples(Call call, Db db, Reply reply) {
        for (int i = 2; i < call.count(); i++) {
            call.asDouble(i); // rejects a bad argument before the first write
        }
        try (var series = db.forWrite(call.arg(1), SERIES)) {
            if (!series.exists()) {
                series.create(Series.HEADER_BYTES);
            }
            for (int i = 2; i < call.count(); i++) {
                Series.append(series, call.asDouble(i));
            }
            reply.integer(Series.getLength(series));
        }
    }

    private static void getSample(Call call, Db db, Reply reply) {
        long index = call.asCount(2);
        try (var series = db.forRead(call.arg(1), SERIES)) {
            if (series.exists() && index < Series.getLength(series)) {
                reply.number(Series.getSample(series, index));
            } else {
                reply.nullValue();
            }
        }
    }

    private static void sumSamples(Call call, Db db, Reply reply) {
        try (var series = db.forRead(call.arg(1), SERIES)) {
            reply.number(series.exists() ? Series.computeSum(series) : 0);
        }
    }
}
