import org.jspecify.annotations.NullMarked;

/** The vector set commands. */
@NullMarked
module dev.aerie.modules.vectorsets {
    requires dev.aerie.modules.hnsw;
    requires dev.aerie.redis.api;

    provides dev.aerie.redis.api.CommandModule with
            dev.aerie.modules.vectorsets.VectorSetsModule;
}
