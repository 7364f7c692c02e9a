package dev.aerie.modules.timeseries.syntax;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;

/** Creates the error replies of RedisTimeSeries. */
public final class SeriesErrors {
    private SeriesErrors() {}

    public static CommandException create(String message) {
        return Errors.of("TSDB: " + message);
    }

    /** For the few errors that Redis sends without {@code ERR}. */
    public static CommandException createWithoutCode(String message) {
        return new CommandException("TSDB: " + message);
    }
}
