package dev.aerie.redis.commands.key;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.commands.key.KeyFamily.NONDETERMINISTIC;
import static dev.aerie.redis.commands.key.KeyFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.ScanRequest;
import org.agrona.collections.MutableLong;

/** DBSIZE, KEYS, SCAN and RANDOMKEY. */
final class KeyspaceCommands {
    private static final String ALL_SHARDS = "request_policy:all_shards";
    private static final int KEYS_PER_STEP = 1_024;

    private KeyspaceCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("dbsize", 1, "1.0.0")
                        .summary("Returns the key count of the selected database.")
                        .group("server")
                        .tips(ALL_SHARDS, "response_policy:agg_sum")
                        .flags(READONLY, FAST)
                        .handler((_, db, reply) -> reply.integer(db.size())),
                declareCommand("keys", 2, "1.0.0")
                        .summary("Returns all keys that match a glob pattern, in one reply.")
                        .syntax("pattern:pattern")
                        .complexity("O(N) for N keys in the database")
                        .tips(ALL_SHARDS, "nondeterministic_output_order")
                        .flags(READONLY)
                        .acl(Category.DANGEROUS)
                        .handler(KeyspaceCommands::keys),
                declareCommand("scan", -2, "2.8.0")
                        .summary("Returns a batch of keys, and the cursor for the next batch.")
                        .syntax(
                                "cursor:integer [MATCH pattern:pattern] [COUNT count:integer] [TYPE type]")
                        .complexity("O(N) for a COUNT of N")
                        .tips(NONDETERMINISTIC, "request_policy:special", "response_policy:special")
                        .flags(READONLY)
                        .handler(KeyspaceCommands::scan),
                declareCommand("randomkey", 1, "1.0.0")
                        .summary("Returns a random key of the selected database.")
                        .tips(ALL_SHARDS, "response_policy:special", NONDETERMINISTIC)
                        .flags(READONLY)
                        .handler(KeyspaceCommands::randomKey));
    }

    private static void keys(Call call, Db db, Reply reply) {
        Bytes pattern = call.arg(1);
        boolean everything = Glob.isEverything(pattern);
        var found = new MutableLong();
        Db.KeyVisitor visitor =
                (key, _) -> {
                    if (everything || Glob.matches(pattern, key)) {
                        reply.bulk(key);
                        found.increment();
                    }
                };
        reply.begin();
        long cursor = 0;
        do {
            cursor = db.scan(cursor, KEYS_PER_STEP, visitor);
        } while (cursor != 0);
        reply.endArray(found.get());
    }

    private static void scan(Call call, Db db, Reply reply) {
        long cursor = ScanRequest.parseCursor(call, 1);
        var scan = new ScanRequest(call, db, Type.ANY);
        scan.sendReply(reply, db.scan(cursor, scan.count(), scan::addKeyIfMatching));
    }

    private static void randomKey(Call call, Db db, Reply reply) {
        Bytes key = db.randomKey();
        if (key != null) {
            reply.bulk(key);
        } else {
            reply.nullValue();
        }
    }
}
