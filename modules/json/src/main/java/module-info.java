import org.jspecify.annotations.NullMarked;

/** The JSON commands, and read access to their documents for the query engine. */
@NullMarked
@SuppressWarnings("module") // the query engine is compiled later
module dev.aerie.modules.json {
    requires transitive dev.aerie.redis.api;
    requires re2j;

    exports dev.aerie.modules.json.query to
            dev.aerie.modules.search;

    provides dev.aerie.redis.api.CommandModule with
            dev.aerie.modules.json.JsonModule;
}
