package dev.aerie.redis.commands;

import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.internal.CoreModule;
import dev.aerie.redis.commands.array.ArrayFamily;
import dev.aerie.redis.commands.bitmap.BitmapFamily;
import dev.aerie.redis.commands.geo.GeoFamily;
import dev.aerie.redis.commands.hash.HashFamily;
import dev.aerie.redis.commands.hyperloglog.HyperLogLogFamily;
import dev.aerie.redis.commands.key.KeyFamily;
import dev.aerie.redis.commands.list.ListFamily;
import dev.aerie.redis.commands.set.SetFamily;
import dev.aerie.redis.commands.sort.SortFamily;
import dev.aerie.redis.commands.sortedset.SortedSetFamily;
import dev.aerie.redis.commands.stream.StreamFamily;
import dev.aerie.redis.commands.string.StringFamily;

/** Registers the built-in data commands, through the same API as a third-party module. */
public final class DataCommands implements CoreModule {
    public DataCommands() {}

    @Override
    public void install(Registrar registrar) {
        KeyFamily.install(registrar);
        StringFamily.install(registrar);
        BitmapFamily.install(registrar);
        HyperLogLogFamily.install(registrar);
        HashFamily.install(registrar);
        ListFamily.install(registrar);
        SetFamily.install(registrar);
        SortedSetFamily.install(registrar);
        GeoFamily.install(registrar);
        StreamFamily.install(registrar);
        ArrayFamily.install(registrar);
        SortFamily.install(registrar);
    }
}
