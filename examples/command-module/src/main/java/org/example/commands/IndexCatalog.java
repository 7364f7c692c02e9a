package org.example.commands;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The indexes of one dataset. Only their definitions are saved, before the keys, so a load rebuilds
 * their content through the same notifications as a write.
 */
final class IndexCatalog implements KeyspaceObserver, AuxiliaryData {
    private record Definition(int database, Bytes field) {}

    private final Map<Integer, Map<Bytes, FieldIndex>> indexesByDatabase = new HashMap<>();

    /** Returns the modifiable indexes of {@code database}, by field. */
    Map<Bytes, FieldIndex> getIndexes(int database) {
        return indexesByDatabase.computeIfAbsent(database, _ -> new HashMap<>());
    }

    @Override
    public void onKeyChanged(int database, Value value, Cause cause) {
        getIndexes(database).values().forEach(index -> index.update(value));
    }

    @Override
    public void onFlush(int database) {
        getIndexes(database).replaceAll((field, _) -> new FieldIndex(field));
    }

    @Override
    public void onSwap(int firstDatabase, int secondDatabase) {
        Map<Bytes, FieldIndex> first = getIndexes(firstDatabase);
        indexesByDatabase.put(firstDatabase, getIndexes(secondDatabase));
        indexesByDatabase.put(secondDatabase, first);
    }

    /** Without an index there is no record, so the file also loads without this module. */
    @Override
    public RdbSaver createSaver(Position position) {
        List<Definition> definitions = listDefinitions();
        if (position != Position.BEFORE_KEYS || definitions.isEmpty()) {
            return null;
        }
        return out -> {
            out.writeUnsigned(definitions.size());
            for (Definition definition : definitions) {
                out.writeUnsigned(definition.database());
                out.writeString(definition.field());
            }
            return true;
        };
    }

    @Override
    public Loader createLoader(Position position, int encodingVersion) {
        return in -> {
            if (!in.request(Integer.MAX_VALUE)) { // the whole record
                return false;
            }
            for (long remaining = in.readUnsigned(); remaining > 0; remaining--) {
                getIndexes(Math.toIntExact(in.readUnsigned()))
                        .computeIfAbsent(in.readString().copy(), FieldIndex::new);
            }
            return true;
        };
    }

    @Override
    public AofRewriter createRewriter() {
        return out -> {
            for (Definition definition : listDefinitions()) {
                out.writeCommand("SELECT", definition.database());
                out.writeCommand("INDEX.CREATE", definition.field());
            }
            return true;
        };
    }

    private List<Definition> listDefinitions() {
        List<Definition> definitions = new ArrayList<>();
        indexesByDatabase.forEach((database, indexes) ->
                indexes.keySet()
                        .forEach(field -> definitions.add(new Definition(database, field))));
        return definitions;
    }
}
