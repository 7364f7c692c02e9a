package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.config.Directive;
import dev.aerie.redis.config.DirectiveOrigin;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ProtectedAccess;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.processor.RequestDispatcher;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** MODULE LIST, LOAD, LOADEX and UNLOAD. */
final class ModuleCommands {
    private final Log log;
    private final RequestDispatcher dispatcher;
    private final ModuleManager modules;
    private final Setting<ProtectedAccess> permission;

    ModuleCommands(
            ModuleManager modules, RequestDispatcher dispatcher, Settings settings, Log log) {
        this.log = log;
        this.dispatcher = dispatcher;
        this.modules = modules;
        permission =
                Setting.ofChoice("enable-module-command", ProtectedAccess.NO)
                        .with(Setting.Trait.IMMUTABLE)
                        .summary("Which clients may use MODULE LOAD and MODULE UNLOAD.")
                        .declareIn(settings);
    }

    void register(CommandTable table) {
        table.add(
                Command.named("module")
                        .since("4.0.0")
                        .summary("Manages command modules.")
                        .container(),
                Command.named("module|list")
                        .arity(2)
                        .since("4.0.0")
                        .summary("Describes the modules that are loaded.")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT)
                        .tips("nondeterministic_output_order")
                        .handler((_, _, reply) -> modules.writeModuleList(reply)),
                Command.named("module|load")
                        .arity(-3)
                        .since("4.0.0")
                        .summary("Loads a module from a jar, or from a directory of jars.")
                        .syntax("path [arg...]")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_ASYNC_LOADING)
                        .handler(createChangeHandler(call -> load(call, 3, List.of()))),
                Command.named("module|loadex")
                        .arity(-3)
                        .since("7.0.0")
                        .summary("Loads a module, with values for its settings.")
                        .syntax("path [(CONFIG name value)...] [ARGS [arg...]]")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_ASYNC_LOADING)
                        .handler(createChangeHandler(this::loadWithSettings)),
                Command.named("module|unload")
                        .arity(3)
                        .since("4.0.0")
                        .summary("Removes a module, with its commands and settings.")
                        .syntax("name")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_ASYNC_LOADING)
                        .handler(
                                createChangeHandler(
                                        call -> modules.unload(call.arg(2).toString()))));
    }

    private Handler createChangeHandler(Consumer<Call> change) {
        return (call, _, reply) -> {
            ProtectedAccess.requireAllowed(permission, "MODULE", call);
            change.accept(call);
            dispatcher.refreshCommands();
            reply.ok();
        };
    }

    private void loadWithSettings(Call call) {
        var origin = new DirectiveOrigin("MODULE LOADEX", 0);
        List<Directive> settings = new ArrayList<>();
        int index = 3;
        for (; call.is(index, "CONFIG") && index + 2 < call.count(); index += 3) {
            Client.of(call).redact(index + 2); // whether it is a password is not known yet
            settings.add(
                    new Directive(
                            call.arg(index + 1).toString(),
                            List.of(call.arg(index + 2).toString()),
                            origin));
        }
        if (index < call.count() && !call.is(index, "ARGS")) {
            throw Errors.syntax();
        }
        load(call, index + 1, settings);
    }

    private void load(Call call, int firstArgument, List<Directive> settings) {
        try {
            modules.load(
                    call.arg(2).toString(),
                    IntStream.range(firstArgument, call.count())
                            .mapToObj(i -> call.arg(i).toString())
                            .toList(),
                    settings);
        } catch (IOException e) {
            log.warning("MODULE LOAD failed", e);
            throw Errors.of("Error loading the extension: " + e.getMessage());
        }
    }
}
