package dev.aerie.modules.json;

import dev.aerie.modules.json.command.JsonCommands;
import dev.aerie.modules.json.query.JsonDocuments;
import dev.aerie.modules.json.rdb.JsonCodec;
import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.setting.Setting;

/** The JSON type and commands, in place of RedisJSON. */
public final class JsonModule implements BundledModule {
    public JsonModule() {}

    @Override
    public String name() {
        return "ReJSON";
    }

    @Override
    public int version() {
        return 81200;
    }

    @Override
    public String getSharedLibraryName() {
        return "rejson.so";
    }

    @Override
    public void install(Registrar registrar) {
        Setting<Boolean> limitsLoadedDepth =
                Setting.ofBoolean("json-legacy-rdb-depth-limit", false)
                        .summary(
                                "Whether a saved JSON document that nests deeper than 127 levels is rejected.")
                        .declareIn(registrar.settings());
        registrar.add(JsonDocuments.TYPE, new JsonCodec(limitsLoadedDepth::get));
        JsonCommands.install(registrar);
        registrar.applyArgumentsAsSettings();
    }
}
