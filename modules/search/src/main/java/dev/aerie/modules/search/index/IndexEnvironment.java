package dev.aerie.modules.search.index;

import dev.aerie.modules.hnsw.VectorIndex;
import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.text.Stemmer;
import dev.aerie.redis.api.host.MemoryAccount;
import java.util.function.Consumer;

/**
 * What all indexes of a server share.
 *
 * @param vectorDisposer frees the native memory of a dropped vector index
 */
public record IndexEnvironment(
        SearchSettings settings,
        MemoryAccount memoryAccount,
        Stemmer stemmer,
        Consumer<VectorIndex> vectorDisposer) {}
