package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;

/** A function of all rows of a group. */
@FunctionalInterface
interface Reducer {
    /** The state for one group. It reserves any memory that grows with the rows. */
    interface Accumulator {
        void add(Row row);

        PropertyValue finish();
    }

    Accumulator createAccumulator();
}
