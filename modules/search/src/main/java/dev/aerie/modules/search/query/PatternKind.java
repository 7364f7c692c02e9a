package dev.aerie.modules.search.query;

/** How a pattern matches a term. */
public enum PatternKind {
    PREFIX,
    SUFFIX,
    INFIX,

    /** With {@code ?} for one character, {@code *} for any number, and a backslash to escape. */
    WILDCARD
}
