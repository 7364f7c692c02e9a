package dev.aerie.modules.search.index;

import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.SynonymMap;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.value.Value;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The indexes and aliases of one dataset. As in Redis, they cover database 0, and a flush drops
 * them.
 */
public final class IndexCatalog implements KeyspaceObserver {
    private static final int MAX_INDEXES = 200_000;

    private final IndexEnvironment environment;
    private final Runnable onScanStarted;
    private final Map<Bytes, SearchIndex> indexes = new LinkedHashMap<>();
    private final Map<Bytes, Bytes> indexNamesByAlias = new HashMap<>();
    private final Map<Bytes, Set<Bytes>> aliasesByIndexName = new HashMap<>();
    private final PrefixRouter router = new PrefixRouter();

    /** {@code onScanStarted} runs when a swap of databases has left indexes to be filled again. */
    public IndexCatalog(IndexEnvironment environment, Runnable onScanStarted) {
        this.environment = environment;
        this.onScanStarted = onScanStarted;
    }

    /**
     * Adds an empty index, which covers the writes and loaded keys from now on.
     *
     * @throws CommandException if the name is taken, or the filter or a JSONPath is invalid
     */
    public SearchIndex create(IndexDefinition definition) {
        if (indexes.containsKey(definition.name())) {
            throw SearchError.INDEX_EXISTS.create("Index already exists");
        }
        if (indexes.size() == MAX_INDEXES) {
            throw SearchError.LIMIT_OVER.create(
                    "Maximum number of indexes (" + MAX_INDEXES + ") reached");
        }
        return add(new SearchIndex(definition, new SynonymMap(), environment));
    }

    /** Returns the index of a name or an alias, or null. */
    public @Nullable SearchIndex find(Bytes nameOrAlias) {
        SearchIndex index = indexes.get(nameOrAlias);
        return index != null ? index : indexes.get(indexNamesByAlias.get(nameOrAlias));
    }

    /** Returns the index of {@code name}, which is not taken for an alias, or null. */
    public @Nullable SearchIndex findByName(Bytes name) {
        return indexes.get(name);
    }

    public Collection<SearchIndex> getIndexes() {
        return Collections.unmodifiableCollection(indexes.values());
    }

    public List<Bytes> getAliases(SearchIndex index) {
        return List.copyOf(aliasesByIndexName.getOrDefault(index.getDefinition().name(), Set.of()));
    }

    public boolean hasAlias(Bytes alias) {
        return indexNamesByAlias.containsKey(alias);
    }

    /** Points {@code alias} at {@code index}, whether it is new or not. */
    public void addAlias(Bytes alias, SearchIndex index) {
        Bytes name = index.getDefinition().name();
        Bytes copy = alias.copy();
        removeAlias(copy);
        indexNamesByAlias.put(copy, name);
        aliasesByIndexName.computeIfAbsent(name, _ -> new LinkedHashSet<>()).add(copy);
    }

    public void removeAlias(Bytes alias) {
        Bytes name = indexNamesByAlias.remove(alias);
        if (name != null) {
            aliasesByIndexName.computeIfPresent(
                    name,
                    (_, aliases) -> aliases.remove(alias) && aliases.isEmpty() ? null : aliases);
        }
    }

    /** Removes {@code index} and its aliases. */
    public void drop(SearchIndex index) {
        indexes.remove(index.getDefinition().name());
        getAliases(index).forEach(this::removeAlias);
        router.remove(index);
        index.drop();
    }

    public void dropAll() {
        indexes.values().forEach(SearchIndex::drop);
        indexes.clear();
        indexNamesByAlias.clear();
        aliasesByIndexName.clear();
        router.clear();
    }

    @Override
    public void onKeyChanged(int database, Value value, Cause cause) {
        if (database == 0) {
            router.updateIndexes(value);
        }
    }

    @Override
    public boolean isIdle() {
        return indexes.isEmpty();
    }

    @Override
    public void onFlush(int database) {
        if (database == 0) {
            dropAll();
        }
    }

    @Override
    public void onSwap(int firstDatabase, int secondDatabase) {
        if (firstDatabase == 0 || secondDatabase == 0) {
            router.clear();
            for (SearchIndex index : List.copyOf(indexes.values())) {
                index.drop();
                add(new SearchIndex(index.getDefinition(), index.getSynonyms(), environment))
                        .getSynchronizer()
                        .startScan();
            }
            onScanStarted.run();
        }
    }

    private SearchIndex add(SearchIndex index) {
        indexes.put(index.getDefinition().name(), index);
        router.add(index);
        return index;
    }
}
