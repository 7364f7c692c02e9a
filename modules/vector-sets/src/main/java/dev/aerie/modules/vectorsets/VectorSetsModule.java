package dev.aerie.modules.vectorsets;

import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.Registrar;

/** Redis's vector sets: named vectors with attributes, searched by cosine similarity. */
public final class VectorSetsModule implements BundledModule {
    @Override
    public String name() {
        return "vectorset";
    }

    @Override
    public String getSharedLibraryName() {
        return "vset.so";
    }

    @Override
    public void install(Registrar registrar) {
        var sets = new VectorSetType();
        var workers = new WorkerPool(registrar);
        registrar.add(sets.getType());
        new AddCommand(sets, workers).install(registrar);
        new SimilarityCommand(sets, workers).install(registrar);
        new ElementCommands(sets).install(registrar);
        new SetCommands(sets).install(registrar);
    }
}
