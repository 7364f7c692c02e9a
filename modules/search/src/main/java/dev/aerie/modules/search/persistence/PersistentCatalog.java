package dev.aerie.modules.search.persistence;

import dev.aerie.modules.search.index.IndexCatalog;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One dataset's {@code catalog} as auxiliary data. Only definitions are saved, before the keys, so
 * a load rebuilds the indexes as the keys arrive.
 */
public record PersistentCatalog(IndexCatalog catalog) implements AuxiliaryData, KeyspaceObserver {
    /** Has {@code catalogs} saved and loaded as Redis does. */
    public static void install(Registrar registrar, DatasetLocal<PersistentCatalog> catalogs) {
        registrar.addAuxiliaryData("ft_index0", RdbCodes.CURRENT_VERSION, catalogs);
    }

    @Override
    public boolean isIdle() {
        return catalog.isIdle();
    }

    @Override
    public @Nullable RdbSaver createSaver(Position position) {
        if (position == Position.AFTER_KEYS || catalog.getIndexes().isEmpty()) {
            return null;
        }
        return out -> {
            out.writeUnsigned(catalog.getIndexes().size());
            catalog.getIndexes()
                    .forEach(index -> new IndexWriter(out, index).write(catalog.getAliases(index)));
            return true;
        };
    }

    @Override
    public Loader createLoader(Position position, int encodingVersion) {
        return in -> {
            if (encodingVersion < RdbCodes.OLDEST_VERSION) {
                throw new IllegalArgumentException(
                        "Index encoding version " + encodingVersion + " predates RediSearch 2.0");
            }
            if (!in.request(Integer.MAX_VALUE)) { // the whole record, which is small
                return false;
            }
            var reader = new IndexReader(in, encodingVersion);
            for (long remaining = in.readUnsigned(); remaining != 0; remaining--) {
                reader.readInto(catalog);
            }
            return true;
        };
    }

    @Override
    public AofRewriter createRewriter() {
        return out -> {
            for (SearchIndex index : catalog.getIndexes()) {
                Bytes name = index.getDefinition().name();
                for (List<Bytes> command : index.getDefinition().toCommands()) {
                    out.writeCommand(
                            command.getFirst().toString(), command.stream().skip(1).toArray());
                }
                index.getSynonyms()
                        .getGroupsByTerm()
                        .forEach((term, groupIds) ->
                                groupIds.forEach(groupId ->
                                        out.writeCommand(
                                                "FT.SYNUPDATE",
                                                name,
                                                groupId,
                                                "SKIPINITIALSCAN",
                                                term)));
                catalog.getAliases(index)
                        .forEach(alias -> out.writeCommand("FT.ALIASADD", alias, name));
            }
            return true;
        };
    }

    @Override
    public void onKeyChanged(int database, Value value, Cause cause) {
        catalog.onKeyChanged(database, value, cause);
    }

    @Override
    public void onFlush(int database) {
        catalog.onFlush(database);
    }

    @Override
    public void onSwap(int firstDatabase, int secondDatabase) {
        catalog.onSwap(firstDatabase, secondDatabase);
    }
}
