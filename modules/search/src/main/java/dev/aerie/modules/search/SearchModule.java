package dev.aerie.modules.search;

import dev.aerie.modules.json.query.JsonDocuments;
import dev.aerie.modules.search.aggregate.AggregateCommands;
import dev.aerie.modules.search.commands.IndexCommands;
import dev.aerie.modules.search.commands.IndexMaintenance;
import dev.aerie.modules.search.commands.InfoCommands;
import dev.aerie.modules.search.commands.QueryCommands;
import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.execution.SearchContext;
import dev.aerie.modules.search.index.IndexCatalog;
import dev.aerie.modules.search.index.IndexEnvironment;
import dev.aerie.modules.search.persistence.PersistentCatalog;
import dev.aerie.modules.search.spelling.SpellingCommands;
import dev.aerie.modules.search.suggest.SuggestionCommands;
import dev.aerie.modules.search.text.Stemmer;
import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.api.value.Type;

/** The query engine: secondary indexes over hashes and JSON documents, and the FT commands. */
public final class SearchModule implements BundledModule {
    private static final int VERSION = 81_201;

    @Override
    public String name() {
        return "search";
    }

    @Override
    public int version() {
        return VERSION;
    }

    @Override
    public String getSharedLibraryName() {
        return "redisearch.so";
    }

    @Override
    public void install(Registrar registrar) {
        Host host = registrar.host();
        var settings = new SearchSettings(registrar);
        var maintenance = new IndexMaintenance(registrar);
        var environment =
                new IndexEnvironment(
                        settings, host.getMemoryAccount(), new Stemmer(), maintenance::dispose);
        DatasetLocal<PersistentCatalog> persistent =
                registrar.addDatasetLocal(
                        () ->
                                new PersistentCatalog(
                                        new IndexCatalog(environment, maintenance::schedule)),
                        discarded -> discarded.catalog().dropAll());
        registrar.observeKeyspace(
                persistent, type -> type == Type.HASH || type == JsonDocuments.TYPE);
        PersistentCatalog.install(registrar, persistent);
        DatasetLocal<IndexCatalog> catalog = () -> persistent.get().catalog();
        maintenance.setCatalog(catalog);
        var context = new SearchContext(host, settings, catalog);
        IndexCommands.install(registrar, context, maintenance);
        QueryCommands.install(registrar, context);
        var aggregations = AggregateCommands.install(registrar, context);
        InfoCommands.install(registrar, context, aggregations::getCursorStatistics);
        SpellingCommands.install(registrar, context);
        SuggestionCommands.install(registrar);
    }
}
