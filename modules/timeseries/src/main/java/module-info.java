import org.jspecify.annotations.NullMarked;

/** The time series commands. */
@NullMarked
module dev.aerie.modules.timeseries {
    requires dev.aerie.redis.api;

    provides dev.aerie.redis.api.CommandModule with
            dev.aerie.modules.timeseries.TimeSeriesModule;
}
