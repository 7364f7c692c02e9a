package dev.aerie.modules.search.config;

import static dev.aerie.modules.search.syntax.SearchCommands.declare;

import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;

/** FT.CONFIG and the module's arguments, which both use the settings' legacy names. */
record ConfigCommands(SequencedMap<String, Setting<?>> settingsByLegacyName) {
    /** Module arguments that have no value. */
    private static final Set<String> FLAGS = Set.of("NOGC", "NO_MEM_POOLS");

    void install(Registrar registrar) {
        registrar.addInCategory(
                "search",
                declare("ft.config", -2, "1.0.0", "A container for the query engine's settings.")
                        .container(),
                declare("ft.config|help", 3, "1.0.0", "Describes settings of the query engine.")
                        .flags(Flag.READONLY)
                        .acl(Category.ADMIN)
                        .syntax("option")
                        .handler((call, _, reply) -> writeSettings(call.arg(2), reply, true)),
                declare("ft.config|get", 3, "1.0.0", "Returns settings of the query engine.")
                        .flags(Flag.READONLY)
                        .acl(Category.ADMIN)
                        .syntax("option")
                        .handler((call, _, reply) -> writeSettings(call.arg(2), reply, false)),
                declare("ft.config|set", 4, "1.0.0", "Changes a setting of the query engine.")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT)
                        .syntax("option value")
                        .handler(this::setSetting));
    }

    void applyModuleArguments(List<String> arguments) {
        for (Iterator<String> remaining = arguments.iterator(); remaining.hasNext(); ) {
            String name = remaining.next().toUpperCase(Locale.ROOT);
            Setting<?> setting = settingsByLegacyName.get(name);
            if (setting == null || (!FLAGS.contains(name) && !remaining.hasNext())) {
                throw new SettingException(
                        "module argument " + name + " is not supported, or has no value");
            }
            assignValue(setting, FLAGS.contains(name) ? "yes" : remaining.next());
        }
    }

    private void setSetting(Call call, Db db, Reply reply) {
        Setting<?> setting =
                settingsByLegacyName.get(call.arg(2).toLatin1().toUpperCase(Locale.ROOT));
        if (setting == null) {
            throw SearchError.OPTION_INVALID.create(
                    "Invalid option %.128s".formatted(call.arg(2).toLatin1()));
        }
        if (setting.is(Setting.Trait.IMMUTABLE)) {
            throw SearchError.OPTION_BAD.create("Not modifiable at runtime");
        }
        try {
            assignValue(setting, call.arg(3).toLatin1());
        } catch (SettingException e) {
            throw SearchError.PARSE_ARGS.create(e.reason());
        }
        reply.ok();
    }

    private void writeSettings(Bytes pattern, Reply reply, boolean withDescription) {
        List<Map.Entry<String, Setting<?>>> matches =
                settingsByLegacyName.entrySet().stream()
                        .filter(entry ->
                                Glob.matchesIgnoringCase(pattern, Bytes.of(entry.getKey())))
                        .toList();
        if (reply.isResp3()) {
            reply.map(matches.size());
        } else {
            reply.array(matches.size());
        }
        for (Map.Entry<String, Setting<?>> entry : matches) {
            if (!reply.isResp3()) {
                reply.array(withDescription ? 5 : 2);
            }
            reply.status(entry.getKey());
            if (withDescription) {
                if (reply.isResp3()) {
                    reply.map(2);
                }

                reply.status("Description");
                reply.status(entry.getValue().summary());
                reply.status("Value");
            }
            reply.bulk(formatValue(entry.getValue()));
        }
    }

    private static <T> String formatValue(Setting<T> setting) {
        return setting.get() instanceof Boolean isEnabled
                ? isEnabled.toString()
                : setting.syntax().format(setting.get());
    }

    private static <T> void assignValue(Setting<T> setting, String text) {
        String normalized =
                !(setting.get() instanceof Boolean)
                        ? text
                        : switch (text.toLowerCase(Locale.ROOT)) {
                            case "true", "1" -> "yes";
                            case "false", "0" -> "no";
                            default -> text;
                        };
        setting.assign(setting.syntax().parse(normalized, setting.get()), true);
        setting.publish();
    }
}
