package dev.aerie.modules.json.rdb;

import dev.aerie.redis.api.type.RdbFieldInput;

/** Reads the fields of one encoding version into a {@code DocumentBuilder}. */
interface FieldReader {
    /** Reads what has arrived, and returns whether the document is complete. */
    boolean readSlice(RdbFieldInput in);
}
