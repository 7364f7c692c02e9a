package dev.aerie.redis.commands.geo;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Registrar;

/**
 * Registers the geo commands, which store locations in a sorted set with a {@link Geohash} as the
 * score.
 */
public final class GeoFamily {
    private GeoFamily() {}

    public static void install(Registrar registrar) {
        new GeoMemberCommands().install(registrar);
        new GeoSearchCommands().install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity, String since) {
        return Command.named(name).arity(arity).since(since).acl(Category.GEO);
    }
}
