package dev.aerie.modules.search.syntax;

import dev.aerie.redis.api.CommandException;

/** The error codes of the query engine, each of which is sent with the prefix {@code SEARCH_}. */
public enum SearchError {
    GENERIC,
    SYNTAX,
    PARSE_ARGS,
    ADD_ARGS,
    EXPR,
    ATTR_BAD,
    QUERY_BAD,
    REDUCER_NOT_FOUND,
    PROP_NOT_FOUND,
    VALUE_NOT_FOUND,
    OPTION_INVALID,
    OPTION_BAD,
    INDEX_EXISTS,
    INDEX_NOT_FOUND,
    INDEX_DROPPED_BG,
    LIMIT_OVER,
    FIELD_DUP,
    TIMEOUT,
    PARAM_NOT_FOUND,
    PARAM_DUP,
    VALUE_BAD,
    NUMERIC_VALUE_INVALID,
    ARG_UNRECOGNIZED,
    VECTOR_NOT_ALLOWED,
    WEIGHT_NOT_ALLOWED,
    JSON_TYPE_INVALID,
    GEO_COORDINATES_INVALID,
    VECTOR_LEN_BAD,
    VECTOR_BLOB_SIZE_MISMATCH,
    PATH_BAD,
    ALIAS_CONFLICT,
    HYBRID_ATTR_NON_HYBRID,
    HYBRID_POLICY_BAD,
    SLOTS_UNAVAIL,
    OOM;

    /** Returns the error with {@code message}, in which each character is one byte. */
    public CommandException create(String message) {
        return new CommandException("SEARCH_" + name() + " " + message);
    }
}
