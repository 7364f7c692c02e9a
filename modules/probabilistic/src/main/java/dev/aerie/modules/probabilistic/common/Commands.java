package dev.aerie.modules.probabilistic.common;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import org.jspecify.annotations.Nullable;

/** What the declarations and handlers of all five types share. Most error texts have no code. */
public final class Commands {
    private Commands() {}

    /** Declares a command that may allocate memory in the key at index 1. */
    public static CommandBuilder declareWrite(
            String name, int arity, String since, KeyFlag... keyFlags) {
        return Command.named(name)
                .arity(arity)
                .since(since)
                .flags(Flag.WRITE, Flag.DENYOOM)
                .key(1, keyFlags);
    }

    /** Declares a command that adds to the key at index 1, and reveals none of its data. */
    public static CommandBuilder declareInsert(String name, int arity, String since) {
        return declareWrite(name, arity, since, KeyFlag.RW, KeyFlag.INSERT);
    }

    public static CommandBuilder declareRead(String name, int arity, String since) {
        return Command.named(name)
                .arity(arity)
                .since(since)
                .flags(Flag.READONLY)
                .key(1, KeyFlag.RO, KeyFlag.ACCESS);
    }

    /** Rejects the command with {@code error} unless {@code condition} holds. */
    public static void require(boolean condition, String error) {
        if (!condition) {
            throw new CommandException(error);
        }
    }

    public static void requireArity(Call call, boolean condition) {
        if (!condition) {
            throw Errors.wrongArity(call.command());
        }
    }

    public static long parseLong(Call call, int index, String error) {
        Bytes text = call.arg(index);
        long number = Longs.parse(text);
        require(Longs.isValid(text, number), error);
        return number;
    }

    public static long parseLong(Call call, int index, long min, long max, String error) {
        long number = parseLong(call, index, error);
        require(number >= min && number <= max, error);
        return number;
    }

    public static double parseDouble(Call call, int index, String error) {
        double number = Doubles.parse(call.arg(index));
        require(!Double.isNaN(number), error);
        return number;
    }

    /** Opens {@code key}, or rejects the command with {@code missingError}. */
    public static BlockValue openExisting(
            Db db, Bytes key, Type<BlockValue> type, Db.Access access, String missingError) {
        BlockValue value = db.open(key, type, access);
        if (!value.exists()) {
            value.close();
            throw new CommandException(missingError);
        }
        return value;
    }

    /** Opens {@code key}, or returns null if it is missing or has another type. */
    public static @Nullable BlockValue openIfPresent(
            Db db, Bytes key, Type<BlockValue> type, Db.Access access) {
        BlockValue value;
        try {
            value = db.open(key, type, access);
        } catch (CommandException _) {
            return null;
        }
        if (!value.exists()) {
            value.close();
            return null;
        }
        return value;
    }

    /** Writes one pair of an INFO reply. */
    public static void replyWithField(Reply reply, String name, long value) {
        reply.status(name);
        reply.integer(value);
    }
}
