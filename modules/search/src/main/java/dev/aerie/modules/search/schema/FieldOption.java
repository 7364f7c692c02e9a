package dev.aerie.modules.search.schema;

/** A keyword of a schema's field without a value, in the order of FT.INFO. */
public enum FieldOption {
    CASESENSITIVE,
    SORTABLE,
    UNF,
    NOSTEM,
    NOINDEX,
    WITHSUFFIXTRIE,
    INDEXEMPTY,
    INDEXMISSING
}
