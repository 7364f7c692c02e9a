package dev.aerie.modules.search.schema;

/** A keyword of FT.CREATE without a value. */
public enum IndexOption {
    NOFREQS,
    NOFIELDS,
    NOOFFSETS,
    NOHL,
    MAXTEXTFIELDS,
    SKIPINITIALSCAN
}
