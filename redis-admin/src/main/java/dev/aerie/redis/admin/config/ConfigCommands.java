package dev.aerie.redis.admin.config;

import static dev.aerie.redis.api.Flag.ADMIN;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.NOSCRIPT;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Setting.Trait;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.ConfigRewrite;
import dev.aerie.redis.config.ConfigText;
import dev.aerie.redis.config.SettingChange;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ProtectedAccess;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** CONFIG and its subcommands. */
public final class ConfigCommands {
    private final Log log;
    private final InfoRegistry info;
    private final SettingRegistry settings;
    private final Setting<ProtectedAccess> protectedAccess;

    public ConfigCommands(SettingRegistry settings, InfoRegistry info, Log log) {
        this.settings = settings;
        this.log = log;
        this.info = info;
        protectedAccess =
                Setting.ofChoice("enable-protected-configs", ProtectedAccess.NO)
                        .with(Trait.IMMUTABLE)
                        .summary(
                                "Which clients may change the settings that select the files written: none, all, or local ones.")
                        .declareIn(settings);
    }

    public void register(CommandTable commands, DebugSubcommands debug) {
        commands.add(createCommands());
        commands.add(
                declareForAllNodes("set", -4, "2.0.0")
                        .summary(
                                "Sets parameters atomically: if any value is rejected, none is changed.")
                        .syntax("(parameter value)...")
                        .handler((call, _, reply) -> setSettings(call, reply)),
                InternalFlag.CHANGES_SETTINGS);
        debug.add(
                "CONFIG-REWRITE-FORCE-ALL",
                2,
                "As CONFIG REWRITE, but writes the settings that have their defaults too.",
                (_, _, reply) -> rewriteFile(true, reply));
    }

    private Command[] createCommands() {
        return new Command[] {
            Command.named("config")
                    .since("2.0.0")
                    .summary("Reads and changes the server's settings.")
                    .container(),
            declareSubcommand("get", -3, "2.0.0")
                    .summary(
                            "Returns the parameters whose names match any of the glob-style patterns.")
                    .syntax("parameter...")
                    .handler((call, _, reply) -> getSettings(call, reply)),
            declareForAllNodes("rewrite", 2, "2.8.0")
                    .summary("Writes the current settings into the configuration file.")
                    .handler((_, _, reply) -> rewriteFile(false, reply)),
            declareForAllNodes("resetstat", 2, "2.0.0")
                    .summary("Resets the statistics of INFO.")
                    .handler((_, _, reply) -> {
                        info.resetStatistics();
                        reply.ok();
                    })
        };
    }

    private static CommandBuilder declareSubcommand(String name, int arity, String since) {
        return Command.named("config|" + name)
                .arity(arity)
                .since(since)
                .flags(ADMIN, NOSCRIPT, LOADING, STALE);
    }

    private static CommandBuilder declareForAllNodes(String name, int arity, String since) {
        return declareSubcommand(name, arity, since)
                .tips("request_policy:all_nodes", "response_policy:all_succeeded");
    }

    private void getSettings(Call call, Reply reply) {
        Map<String, Setting<?>> found = new LinkedHashMap<>();
        for (int i = 2; i < call.count(); i++) {
            String name = call.arg(i).toLatin1();
            Setting<?> named = settings.find(name);
            if (named != null) {
                found.put(name, named);
            } else if (ConfigReader.isGlob(name)) {
                addMatches(call.arg(i), found);
            }
        }
        reply.map(found.size());
        found.forEach((name, setting) -> {
            reply.bulk(name);
            reply.bulk(formatValue(setting));
        });
    }

    private void addMatches(Bytes pattern, Map<String, Setting<?>> found) {
        for (Setting<?> setting : settings.all()) {
            for (String name : SettingRegistry.getNames(setting)) {
                if (!setting.is(Trait.HIDDEN)
                        && Glob.matchesIgnoringCase(pattern, Bytes.of(name))) {
                    found.put(name, setting);
                }
            }
        }
    }

    private static <T> String formatValue(Setting<T> setting) {
        return setting.syntax().format(setting.get());
    }

    private void setSettings(Call call, Reply reply) {
        // First of all, since even a rejected command may reach the slow log.
        for (int i = 2; i + 1 < call.count(); i++) {
            if (settings.isSensitive(call.arg(i).toLatin1())) {
                Client.of(call).redact(i + 1);
            }
        }
        if (call.count() % 2 != 0) {
            throw Errors.syntax();
        }
        List<SettingChange<?>> changes = new ArrayList<>();
        for (int i = 2; i < call.count(); i += 2) {
            changes.add(new SettingChange<>(findSettable(call, i, changes), call.arg(i + 1)));
        }
        try {
            // Observers run last, so that each sees all of the new values.
            forEach(changes, SettingChange::assign);
            forEach(changes, this::validateChange);
            forEach(changes, SettingChange::publish);
        } catch (RuntimeException e) {
            rollBack(changes);
            throw e;
        }
        reply.ok();
    }

    private void validateChange(SettingChange<?> change) {
        if (change.changesValue()) {
            settings.validateChange(change.setting());
        }
    }

    private Setting<?> findSettable(Call call, int index, List<SettingChange<?>> earlier) {
        String name = call.arg(index).toLatin1();
        Setting<?> setting = settings.find(name);
        if (setting == null) {
            throw Errors.of(
                    "Unknown option or number of arguments for CONFIG SET - '" + name + "'");
        }
        if (setting.is(Trait.IMMUTABLE)) {
            throw createSetError(name, "can't set immutable config");
        }
        if (setting.is(Trait.PROTECTED) && !protectedAccess.get().allows(call)) {
            throw createSetError(name, "can't set protected config");
        }
        if (earlier.stream().anyMatch(change -> change.setting() == setting)) {
            throw createSetError(name, "duplicate parameter");
        }
        return setting;
    }

    private static void forEach(List<SettingChange<?>> changes, Consumer<SettingChange<?>> step) {
        for (SettingChange<?> change : changes) {
            try {
                step.accept(change);
            } catch (SettingException e) {
                throw createSetError(change.setting().name(), ConfigText.asBytes(e.reason()));
            }
        }
    }

    private void rollBack(List<SettingChange<?>> changes) {
        changes.forEach(SettingChange::restore);
        for (SettingChange<?> change : changes) {
            try {
                change.republish();
            } catch (SettingException e) {
                log.warning("Failed restoring " + change.setting().name() + ": " + e.reason());
            }
        }
    }

    private static CommandException createSetError(String name, String cause) {
        return Errors.of(
                "CONFIG SET failed (possibly related to argument '" + name + "') - " + cause);
    }

    private void rewriteFile(boolean includesDefaults, Reply reply) {
        Path file = settings.file();
        if (file == null) {
            throw Errors.of("The server is running without a config file");
        }
        try {
            ConfigRewrite.rewrite(settings, file, includesDefaults);
        } catch (IOException | ConfigException e) {
            String cause =
                    e instanceof IOException failure
                            ? ConfigReader.describe(failure)
                            : String.valueOf(e.getMessage());
            log.warning("CONFIG REWRITE failed: " + cause);
            throw Errors.of("Rewriting config file: " + ConfigText.asBytes(cause));
        }
        log.notice("CONFIG REWRITE executed with success.");
        reply.ok();
    }
}
