package dev.aerie.redis.commands.key;

import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.key.KeyFamily.NONDETERMINISTIC;
import static dev.aerie.redis.commands.key.KeyFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.function.BiConsumer;

/** The OBJECT subcommands, which inspect a value without updating its LRU or LFU data. */
final class ObjectCommands {
    private static final String POLICY_NOTE =
            " Please note that when switching between policies at runtime LRU and LFU data will"
                    + " take some time to adjust.";

    private ObjectCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                Command.named("object")
                        .since("2.2.3")
                        .group("generic")
                        .summary("Inspects the internal representation of a value.")
                        .container(),
                declareSubcommand(
                        "encoding",
                        "2.2.3",
                        "Returns the encoding name of a value.",
                        (value, reply) -> reply.bulk(value.encoding())),
                declareSubcommand(
                        "refcount",
                        "2.2.3",
                        "Returns the reference count, which is always 1.",
                        (_, reply) -> reply.integer(1)),
                declareSubcommand(
                        "idletime",
                        "2.2.3",
                        "Returns the seconds since a key was last accessed.",
                        ObjectCommands::replyIdleTime),
                declareSubcommand(
                        "freq",
                        "4.0.0",
                        "Returns the logarithmic LFU counter of a key.",
                        ObjectCommands::replyFrequency));
    }

    private static Command declareSubcommand(
            String name, String since, String summary, BiConsumer<Value, Reply> replyWriter) {
        return declareCommand("object|" + name, 3, since)
                .summary(summary)
                .syntax("key")
                .tips(NONDETERMINISTIC)
                .flags(READONLY)
                .key(2, RO)
                .handler((call, db, reply) -> inspectValue(replyWriter, call, db, reply));
    }

    private static void inspectValue(
            BiConsumer<Value, Reply> replyWriter, Call call, Db db, Reply reply) {
        try (var value = db.open(call.arg(2), Type.ANY, Db.Access.INSPECT)) {
            if (value.exists()) {
                replyWriter.accept(value, reply);
            } else {
                reply.nullValue();
            }
        }
    }

    private static void replyIdleTime(Value value, Reply reply) {
        if (value.idleSeconds() < 0) {
            throw Errors.of(
                    "An LFU maxmemory policy is selected, idle time not tracked." + POLICY_NOTE);
        }
        reply.integer(value.idleSeconds());
    }

    private static void replyFrequency(Value value, Reply reply) {
        if (value.frequency() < 0) {
            throw Errors.of(
                    "An LFU maxmemory policy is not selected, access frequency not tracked."
                            + POLICY_NOTE);
        }
        reply.integer(value.frequency());
    }
}
