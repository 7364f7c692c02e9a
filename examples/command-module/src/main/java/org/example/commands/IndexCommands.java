package org.example.commands;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.List;
import java.util.Map;

/** Finds the hashes of a database by the value of a field. */
final class IndexCommands {
    private static final int KEYS_PER_SCAN = 1_000;

    private final DatasetLocal<IndexCatalog> catalog;

    private IndexCommands(DatasetLocal<IndexCatalog> catalog) {
        this.catalog = catalog;
    }

    static void install(Registrar registrar) {
        DatasetLocal<IndexCatalog> catalog = registrar.addDatasetLocal(IndexCatalog::new, _ -> {});
        registrar.observeKeyspace(catalog, type -> type == Type.HASH);
        registrar.addAuxiliaryData("ex-index0", 0, catalog);

        var commands = new IndexCommands(catalog);
        registrar.addInCategory(
                "index",
                Command.named("index.create")
                        .arity(2)
                        .summary(
                                "Indexes a field of all hashes, and returns whether the index is new.")
                        .syntax("field")
                        .flags(Flag.WRITE, Flag.DENYOOM)
                        .handler(commands::createIndex),
                Command.named("index.drop")
                        .arity(2)
                        .summary("Deletes the index of a field, and returns whether it existed.")
                        .syntax("field")
                        .flags(Flag.WRITE)
                        .handler(commands::dropIndex),
                Command.named("index.find")
                        .arity(3)
                        .summary("Returns the keys of the hashes whose field has a value.")
                        .syntax("field value")
                        .flags(Flag.READONLY)
                        .handler(commands::findKeys));
    }

    /** It scans the existing keys at once. A large database would need that done in slices. */
    private void createIndex(Call call, Db db, Reply reply) {
        Map<Bytes, FieldIndex> indexes = catalog.get().getIndexes(db.index());
        Bytes field = call.arg(1).copy();
        boolean isNew = !indexes.containsKey(field);
        if (isNew) {
            var index = new FieldIndex(field);
            long cursor = 0;
            do {
                cursor =
                        db.scan(
                                cursor,
                                KEYS_PER_SCAN,
                                (key, _) -> {
                                    try (Value value = db.peek(key)) {
                                        index.update(value);
                                    }
                                });
            } while (cursor != 0);
            indexes.put(field, index);
            call.propagateAsIs(); // no key has changed
        }
        reply.oneIf(isNew);
    }

    private void dropIndex(Call call, Db db, Reply reply) {
        reply.oneIf(catalog.get().getIndexes(db.index()).remove(call.arg(1)) != null);
        call.propagateAsIs();
    }

    private void findKeys(Call call, Db db, Reply reply) {
        if (!call.mayReadAnyKey()) {
            throw new CommandException("NOPERM this command needs read access to all keys");
        }
        Bytes field = call.arg(1);
        FieldIndex index = catalog.get().getIndexes(db.index()).get(field);
        if (index == null) {
            throw Errors.of("no such index");
        }
        // A key or field stays in the index from its expiration time until it is deleted.
        List<Bytes> keys =
                index.findKeys(call.arg(2)).stream()
                        .filter(key -> hasField(db, key, field))
                        .toList();
        reply.array(keys.size());
        keys.forEach(reply::bulk);
    }

    private static boolean hasField(Db db, Bytes key, Bytes field) {
        try (var hash = db.open(key, Type.HASH, Db.Access.PEEK)) {
            return hash.get(field) != null;
        }
    }
}
