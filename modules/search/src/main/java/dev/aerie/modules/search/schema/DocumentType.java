package dev.aerie.modules.search.schema;

/** The type of the keys that an index covers. */
public enum DocumentType {
    HASH,
    JSON
}
