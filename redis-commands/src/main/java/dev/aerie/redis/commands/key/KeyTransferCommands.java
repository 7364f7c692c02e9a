package dev.aerie.redis.commands.key;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.OW;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.key.KeyFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayDeque;

/** RENAME, RENAMENX, MOVE and COPY. Each transfers the TTL with the value. */
final class KeyTransferCommands {
    private static final KeyEvent RENAME_FROM = KeyEvent.generic("rename_from");
    private static final KeyEvent RENAME_TO = KeyEvent.generic("rename_to");
    private static final KeyEvent MOVE_FROM = KeyEvent.generic("move_from");
    private static final KeyEvent MOVE_TO = KeyEvent.generic("move_to");

    private KeyTransferCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("rename", 3, "1.0.0")
                        .summary("Renames a key, overwriting the destination if it exists.")
                        .syntax("key newkey:key")
                        .flags(WRITE)
                        .key(1, RW, ACCESS, DELETE)
                        .key(2, OW, UPDATE)
                        .handler(KeyTransferCommands::rename),
                declareCommand("renamenx", 3, "1.0.0")
                        .summary("Renames a key only if the destination does not exist.")
                        .syntax("key newkey:key")
                        .flags(WRITE, FAST)
                        .key(1, RW, ACCESS, DELETE)
                        .key(2, OW, INSERT)
                        .handler((call, db, reply) -> reply.oneIf(tryRename(call, db, false))),
                declareCommand("move", -3, "1.0.0")
                        .summary(
                                "Moves a key to another database, overwriting a key there only with REPLACE.")
                        .syntax("key db:integer [REPLACE]")
                        .flags(WRITE, FAST)
                        .key(1, RW, ACCESS, UPDATE)
                        .handler(KeyTransferCommands::move),
                declareCommand("copy", -3, "6.2.0")
                        .summary("Copies a value and its TTL to another key.")
                        .syntax("source:key destination:key [DB destination-db:integer] [REPLACE]")
                        .complexity("O(N) for a value of size N")
                        .flags(WRITE, DENYOOM)
                        .key(1, RO, ACCESS)
                        .key(2, OW, UPDATE)
                        .notifies(KeyEvent.generic("copy_to"))
                        .handler(KeyTransferCommands::copy));
    }

    private static void rename(Call call, Db db, Reply reply) {
        tryRename(call, db, true);
        reply.ok();
    }

    private static boolean tryRename(Call call, Db db, boolean replace) {
        try (var source = db.forWrite(call.arg(1), Type.ANY);
                var target = db.forOverwrite(call.arg(2), Type.ANY)) {
            if (!source.exists()) {
                throw Errors.noSuchKey();
            }
            if (call.arg(1).equals(call.arg(2)) || (target.exists() && !replace)) {
                return false;
            }
            target.delete(); // so that the "new" event is published
            source.moveTo(target);
            source.announce(RENAME_FROM);
            target.announce(RENAME_TO);
            if (target.type().typeCodec() instanceof BlockCodec codec) {
                notifyCodecOfRename(codec, db, call.arg(1), target);
            }
            return true;
        }
    }

    private static void notifyCodecOfRename(BlockCodec codec, Db db, Bytes oldKey, Value renamed) {
        var opened = new ArrayDeque<Value>();
        try {
            codec.onRename(
                    getBlocks(renamed),
                    oldKey.copy(),
                    renamed.key().copy(),
                    key -> {
                        Value other = db.forOverwrite(key.copy(), Type.ANY);
                        opened.push(other);
                        return other.type() == renamed.type() ? getBlocks(other) : null;
                    });
        } finally {
            opened.forEach(Value::close);
        }
    }

    private static BlockValue getBlocks(Value value) {
        return (BlockValue) value.as(value.type());
    }

    private static void move(Call call, Db db, Reply reply) {
        boolean replace = call.is(3, "REPLACE");
        if (call.count() > (replace ? 4 : 3)) {
            throw Errors.wrongArity(call.command());
        }
        if (db.isClustered()) {
            throw Errors.notInCluster("MOVE");
        }
        Db targetDb = db.database(call.asInt(2));
        if (targetDb.index() == db.index()) {
            throw createSameObjectError();
        }
        call.countClusterIncompatibility();
        try (var source = db.forWrite(call.arg(1), Type.ANY);
                var target = targetDb.forOverwrite(call.arg(1), Type.ANY)) {
            boolean moves = source.exists() && (replace || !target.exists());
            if (moves) {
                if (replace) {
                    propagateWithoutReplace(call, target.exists());
                    target.delete(); // with its BLESS flag, as the propagated COPY does
                }
                source.moveTo(target);
                source.announce(MOVE_FROM);
                target.announce(MOVE_TO);
            }
            reply.oneIf(moves);
        }
    }

    /** Propagates Valkey's MOVE with REPLACE as commands that Redis also has. */
    private static void propagateWithoutReplace(Call call, boolean overwrites) {
        Bytes key = call.arg(1);
        if (overwrites) {
            call.propagate("COPY").add(key).add(key).add("DB").add(call.arg(2)).add("REPLACE");
            call.propagateDeletion(key);
        } else {
            call.propagate("MOVE").add(call, 1, 3);
        }
    }

    private static void copy(Call call, Db db, Reply reply) {
        Db targetDb = db;
        boolean replace = false;
        for (int i = 3; i < call.count(); i++) {
            if (call.is(i, "REPLACE")) {
                replace = true;
            } else if (call.is(i, "DB") && i + 1 < call.count()) {
                if (db.isClustered() && call.asInt(i + 1) != 0) {
                    throw Errors.notInCluster("Copying to another database");
                }
                targetDb = db.database(call.asInt(++i));
                if (targetDb.index() != 0) {
                    call.countClusterIncompatibility();
                }
            } else {
                throw Errors.syntax();
            }
        }
        if (targetDb.index() == db.index() && call.arg(1).equals(call.arg(2))) {
            throw createSameObjectError();
        }
        try (var source = db.forRead(call.arg(1), Type.ANY);
                var target = targetDb.forOverwrite(call.arg(2), Type.ANY)) {
            boolean copies = source.exists() && (replace || !target.exists());
            if (copies) {
                // The copy may fail, so it is made before the target is touched.
                try (var copy = db.scratch(Type.ANY)) {
                    source.copyTo(copy);
                    if (copy.type().typeCodec() instanceof BlockCodec codec) {
                        codec.onCopy(getBlocks(copy));
                    }
                    target.delete(); // so that the "new" event is published
                    copy.moveTo(target);
                }
            }
            reply.oneIf(copies);
        }
    }

    private static CommandException createSameObjectError() {
        return Errors.of("source and destination objects are the same");
    }
}
