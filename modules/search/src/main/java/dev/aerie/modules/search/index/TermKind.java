package dev.aerie.modules.search.index;

/** The dictionaries of a {@link TextIndex}. */
public enum TermKind {
    WORD,

    /** The stem of a word that differs from it. */
    STEM,

    PHONETIC_CODE
}
