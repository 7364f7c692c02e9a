package dev.aerie.modules.json.document;

/** The kinds of JSON value. */
public enum Kind {
    NULL("null"),
    BOOLEAN("boolean"),
    /** An integer in the range of {@code long}. */
    INTEGER("integer"),
    /** An integer from 2^63 to 2^64 - 1. It is stored exactly, and computed with as a double. */
    UNSIGNED("integer"),
    DOUBLE("number"),
    STRING("string"),
    ARRAY("array"),
    OBJECT("object");

    private final String typeName;

    Kind(String typeName) {
        this.typeName = typeName;
    }

    /** Returns the name that JSON.TYPE reports. */
    public String getTypeName() {
        return typeName;
    }

    public boolean isNumber() {
        return this == INTEGER || this == UNSIGNED || this == DOUBLE;
    }

    public boolean isContainer() {
        return this == ARRAY || this == OBJECT;
    }
}
