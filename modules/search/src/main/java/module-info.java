import org.jspecify.annotations.NullMarked;

/** The query engine. */
@NullMarked
module dev.aerie.modules.search {
    requires dev.aerie.redis.api;
    requires dev.aerie.modules.hnsw;
    requires dev.aerie.modules.json;
    requires com.dynatrace.hash4j;
    requires org.apache.commons.codec;
    requires org.apache.lucene.analysis.common;
    requires org.apache.lucene.core;
    requires org.locationtech.jts;

    provides dev.aerie.redis.api.CommandModule with
            dev.aerie.modules.search.SearchModule;
}
