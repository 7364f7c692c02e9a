package dev.aerie.modules.timeseries;

import dev.aerie.modules.timeseries.codec.SeriesCodec;
import dev.aerie.modules.timeseries.commands.SeriesCommands;
import dev.aerie.modules.timeseries.config.SeriesSettings;
import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.Registrar;

/** The commands, type and settings of RedisTimeSeries 8.12. */
public final class TimeSeriesModule implements BundledModule {
    /** Creates the module, which holds no state. */
    public TimeSeriesModule() {}

    @Override
    public String name() {
        return "timeseries";
    }

    @Override
    public int version() {
        return 81_200;
    }

    @Override
    public String getSharedLibraryName() {
        return "redistimeseries.so";
    }

    @Override
    public void install(Registrar registrar) {
        registrar.add(SeriesCodec.TYPE);
        SeriesCommands.install(
                registrar, new SeriesSettings(registrar.settings(), registrar.arguments()));
    }
}
