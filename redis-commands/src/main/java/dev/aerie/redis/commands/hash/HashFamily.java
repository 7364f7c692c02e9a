package dev.aerie.redis.commands.hash;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.commands.memberexpiry.MemberExpiryCommands;
import dev.aerie.redis.commands.memberexpiry.MemberKind;
import java.util.ArrayList;

/** Registers the hash commands. */
public final class HashFamily {
    static final KeyEvent HSET = KeyEvent.hash("hset");

    static final String PER_FIELD_COMPLEXITY = "O(N) for N fields given";

    private HashFamily() {}

    public static void install(Registrar registrar) {
        HashReadCommands.install(registrar);
        HashWriteCommands.install(registrar);
        new HashCounterCommands().install(registrar);
        HashIterationCommands.install(registrar);
        new MemberExpiryCommands(MemberKind.HASH_FIELD).install(registrar);
        new HashGetAndModifyCommands().install(registrar);
        new HsetexCommand().install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity, String since) {
        return Command.named(name).arity(arity).since(since).acl(Category.HASH).complexity("O(1)");
    }

    /** Replies with a field's value, or null, and returns whether there is one. */
    static boolean replyValue(HashValue hash, Bytes field, Reply reply) {
        ByteSource value = hash.get(field);
        if (value != null) {
            reply.bulk(value);
        } else {
            reply.nullValue();
        }
        return value != null;
    }

    /**
     * Deletes the expired fields among every {@code step}th argument, with one keyspace event for
     * all.
     */
    static void removeExpired(HashValue hash, Args args, int first, int end, int step) {
        if (hash.hasFieldDeadlines()) {
            var fields = new ArrayList<Bytes>();
            for (int i = first; i < end; i += step) {
                fields.add(args.arg(i));
            }
            hash.removeExpired(fields);
        }
    }
}
