import org.jspecify.annotations.NullMarked;

/** Nearest-neighbor search, for the vector set and search modules. */
@NullMarked
module dev.aerie.modules.hnsw {
    requires static transitive org.jspecify;
    requires static jdk.incubator.vector;
    requires org.agrona;

    exports dev.aerie.modules.hnsw to
            dev.aerie.modules.search,
            dev.aerie.modules.vectorsets;
    exports dev.aerie.modules.hnsw.kernel to
            dev.aerie.modules.vectorsets;
    exports dev.aerie.modules.hnsw.memory to
            dev.aerie.modules.vectorsets;
}
