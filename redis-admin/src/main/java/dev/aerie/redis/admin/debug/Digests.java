package dev.aerie.redis.admin.debug;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.store.Store;
import java.util.ArrayList;

/**
 * DEBUG DIGEST and DIGEST-VALUE, which check whether two servers hold the same data. A digest
 * covers content and the presence of TTLs, but not the encoding of a value.
 */
public final class Digests {
    private static final int KEYS_PER_SCAN = 1024;

    private final Store store;

    private Digests(Store store) {
        this.store = store;
    }

    public static void register(DebugSubcommands debug, Store store) {
        var digests = new Digests(store);
        debug.add(
                "DIGEST",
                2,
                "A digest of all data; zeros if there is none.",
                (_, db, reply) -> reply.status(digests.digestDatabases(db, store.databaseCount())));
        debug.add(
                "DIGEST-VALUE [key...]",
                -2,
                "A digest of each key's value; zeros if it is missing.",
                digests::writeValueDigests);
    }

    private void writeValueDigests(Call call, Db db, Reply reply) {
        reply.array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            reply.status(digestValue(db, call.arg(i)).toString());
        }
    }

    private String digestDatabases(Db any, int databases) {
        var all = new UnorderedDigest();
        for (int index = 0; index < databases; index++) {
            Db db = any.database(index);
            long cursor = 0;
            do {
                var keys = new ArrayList<Bytes>();
                cursor = db.scan(cursor, KEYS_PER_SCAN, (key, _) -> keys.add(key.copy()));
                for (Bytes key : keys) {
                    all.add(index)
                            .add(key)
                            .add(Bytes.of(digestValue(db, key).toString()))
                            .endItem();
                }
            } while (cursor != 0);
        }
        return all.toString();
    }

    private UnorderedDigest digestValue(Db db, Bytes key) {
        var digest = new UnorderedDigest();
        try (var value = db.peek(key)) {
            if (value.exists()) {
                digest.add(value.type().id()).add(getExpiryMarker(value.deadline())).endItem();
                store.digest(value, digest);
            }
        }
        return digest;
    }

    private static int getExpiryMarker(long expirationTime) {
        return expirationTime == Value.NO_DEADLINE ? 0 : 1;
    }
}
