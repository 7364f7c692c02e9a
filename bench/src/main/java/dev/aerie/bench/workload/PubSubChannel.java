package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.data.DataGenerator;

/** The channel and the message of the PUBLISH workloads. */
public final class PubSubChannel {
    public static final String NAME = "news";
    public static final String MESSAGE = generateValue(0, DataGenerator.VALUE_BYTES);

    private PubSubChannel() {}
}
