package dev.aerie.modules.probabilistic;

import dev.aerie.modules.probabilistic.bloom.BloomCommands;
import dev.aerie.modules.probabilistic.cms.CountMinCommands;
import dev.aerie.modules.probabilistic.common.FilterSettings;
import dev.aerie.modules.probabilistic.cuckoo.CuckooCommands;
import dev.aerie.modules.probabilistic.tdigest.TDigestCommands;
import dev.aerie.modules.probabilistic.topk.TopKCommands;
import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.Registrar;

/** The commands, types and settings of RedisBloom. */
public final class ProbabilisticModule implements BundledModule {
    private static final int REDISBLOOM_VERSION = 81_200;

    @Override
    public String name() {
        return "bf";
    }

    @Override
    public int version() {
        return REDISBLOOM_VERSION;
    }

    @Override
    public String getSharedLibraryName() {
        return "redisbloom.so";
    }

    @Override
    public void install(Registrar registrar) {
        var settings = new FilterSettings(registrar.settings(), registrar.arguments());
        new BloomCommands(settings).install(registrar);
        new CuckooCommands(settings).install(registrar);
        new CountMinCommands().install(registrar);
        new TopKCommands().install(registrar);
        new TDigestCommands().install(registrar);
    }
}
