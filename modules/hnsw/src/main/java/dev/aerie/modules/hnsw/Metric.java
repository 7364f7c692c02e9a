package dev.aerie.modules.hnsw;

/** A distance function. A result that is not a number counts as infinite. */
public enum Metric {
    /** The squared Euclidean distance. */
    L2,
    /** 1 minus the dot product. */
    INNER_PRODUCT,
    /** 1 minus the cosine. A zero vector is at distance 1 from every vector. */
    COSINE
}
