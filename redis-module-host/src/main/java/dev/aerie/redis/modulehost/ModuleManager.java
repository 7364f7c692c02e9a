package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.Directive;
import dev.aerie.redis.config.DirectiveList;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.modulehost.ModuleRegistrar.Source;
import dev.aerie.redis.modulehost.ModuleRegistrar.Trust;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The command modules of one server. */
final class ModuleManager {
    private record Loaded(ModuleRegistrar registrar, @Nullable ModuleJar jar) {}

    private final ModuleRegistrar.Registries registries;
    private final Function<String, ModuleHost> hostFactory;
    private final BlockedClients blockedClients;
    private final Log log;
    private final SettingRegistry settings;
    private final SequencedMap<String, Loaded> modulesByName = new LinkedHashMap<>();

    /** {@code hostFactory} creates the host for the module of a given name. */
    ModuleManager(
            ModuleRegistrar.Registries registries,
            Function<String, ModuleHost> hostFactory,
            BlockedClients blockedClients,
            Log log) {
        this.registries = registries;
        this.hostFactory = hostFactory;
        this.blockedClients = blockedClients;
        this.log = log;
        settings = registries.settings();
    }

    /** Installs Aerie's own commands, which are not guarded, listed or ever unloaded. */
    void installBuiltIn(CommandModule module) {
        createRegistrar(module, Source.CORE).install(module);
    }

    /**
     * Installs {@code providedModules}, and then those that {@code loadmodule} names.
     *
     * @throws ConfigException if a module cannot be loaded
     */
    void start(List<CommandModule> providedModules) {
        var bundled =
                new BundledModuleSelection(
                        settings, settings.declareList("loadmodule", new LoadDirectives()));
        for (CommandModule module : providedModules) {
            Source source =
                    module instanceof BundledModule candidate
                            ? bundled.select(candidate)
                            : Source.PROVIDED;
            if (source == null) {
                continue;
            }
            try {
                install(module, source, null);
            } catch (ConfigException e) {
                throw e;
            } catch (RuntimeException | LinkageError e) {
                var error =
                        new ConfigException(
                                "The module '"
                                        + module.name()
                                        + "' cannot be loaded: "
                                        + formatCauses(e));
                error.initCause(e);
                throw error;
            }
        }
        for (Directive directive : bundled.getRemainingDirectives()) {
            List<String> words = directive.arguments();
            try {
                load(words.getFirst(), words.subList(1, words.size()), List.of());
            } catch (IOException e) {
                throw directive.createError(String.valueOf(e.getMessage()));
            }
        }
    }

    /** Loads the jar at {@code path}, or throws and leaves the server unchanged. */
    void load(String path, List<String> arguments, List<Directive> directives) throws IOException {
        ModuleJar jar = null;
        try {
            // Absolute, so that the rewritten directive stays valid when "dir" changes.
            var file = settings.resolve(path);
            jar = ModuleJar.open(file);
            var source =
                    new Source(file.toString(), List.copyOf(arguments), directives, Trust.GUARDED);
            log.notice(
                    "Module '%s' loaded from %s"
                            .formatted(install(jar.instantiate(), source, jar), file));
        } catch (Throwable failure) {
            if (jar != null) {
                jar.close();
            }
            throw new IOException("cannot load " + path + ": " + formatCauses(failure), failure);
        }
    }

    private String install(CommandModule module, Source source, @Nullable ModuleJar jar) {
        var registrar = createRegistrar(module, source);
        String name = registrar.name();
        if (modulesByName.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
            throw new IllegalArgumentException("There is a module named '" + name + "' already");
        }
        registrar.install(module);
        modulesByName.put(name, new Loaded(registrar, jar));
        return name;
    }

    void unload(String name) {
        Loaded module = modulesByName.get(name);
        if (module == null) {
            throw Errors.of("Error unloading module: no such module with that name");
        }
        if (module.registrar.source().trust() == Trust.BUNDLED) {
            throw Errors.of("Error unloading module: the module can't be unloaded");
        }
        if (module.registrar.hasTypes()) {
            throw Errors.of(
                    "Error unloading module: the module exports one or more module-side data types, can't unload");
        }
        if (blockedClients.hasBlockedCall(command -> command.docs().module().equals(name))) {
            throw Errors.of(
                    "Error unloading module: the module has blocked clients. Please wait for them to be unblocked and try again");
        }
        remove(module);
        log.notice("Module " + name + " unloaded");
    }

    private ModuleRegistrar createRegistrar(CommandModule module, Source source) {
        ModuleHost host =
                hostFactory.apply(DeclarationValidator.checkName("module", module.name()));
        return new ModuleRegistrar(registries, host, module.version(), source, log);
    }

    /** Unloads every module, the last loaded first. */
    void removeAll() {
        List.copyOf(modulesByName.sequencedValues().reversed()).forEach(this::remove);
    }

    private void remove(Loaded module) {
        modulesByName.remove(module.registrar.name());
        module.registrar.remove();
        try {
            if (module.jar != null) {
                module.jar.close();
            }
        } catch (IOException e) {
            log.warning("A module's jar could not be closed", e);
        }
    }

    /** Joins the messages of the cause chain. A linkage error is shown with its class name. */
    private static String formatCauses(Throwable failure) {
        var causes = new StringJoiner(": ");
        Stream.iterate(failure, each -> each != null, Throwable::getCause)
                .limit(4)
                .map(each ->
                        each.getMessage() == null || each instanceof LinkageError
                                ? each.toString()
                                : each.getMessage())
                .filter(text -> !causes.toString().contains(text))
                .forEachOrdered(causes::add);
        return causes.toString();
    }

    private List<ModuleRegistrar> getRegistrars() {
        return modulesByName.values().stream().map(Loaded::registrar).toList();
    }

    /** Writes the list that MODULE LIST and HELLO give. */
    void writeModuleList(Reply reply) {
        reply.array(modulesByName.size());
        for (ModuleRegistrar module : getRegistrars()) {
            reply.map(4);
            reply.bulk("name");
            reply.bulk(module.name());
            reply.bulk("ver");
            reply.integer(module.version());
            reply.bulk("path");
            reply.bulk(module.source().path());
            reply.bulk("args");
            reply.array(module.arguments().size());
            module.arguments().forEach(reply::bulk);
        }
    }

    void addInfoFields(InfoFields fields) {
        for (ModuleRegistrar module : getRegistrars()) {
            fields.addRepeated("module", "name=" + module.name() + ",ver=" + module.version());
        }
    }

    /** The {@code loadmodule} directives, whose key is the absolute path of the jar. */
    private final class LoadDirectives implements DirectiveList {
        @Override
        public List<List<String>> getEntries() {
            return getRegistrars().stream()
                    .filter(module -> !module.source().path().isEmpty())
                    .map(module -> createEntry(module.source().path(), module.arguments()))
                    .toList();
        }

        @Override
        public String getKey(List<String> entry) {
            try {
                return settings.resolve(entry.getFirst()).toString();
            } catch (InvalidPathException _) {
                return entry.getFirst(); // loading it reports the error
            }
        }

        @Override
        public List<String> normalizeEntry(List<String> entry) {
            return createEntry(getKey(entry), entry.subList(1, entry.size()));
        }

        private static List<String> createEntry(String path, List<String> arguments) {
            return Stream.concat(Stream.of(path), arguments.stream()).toList();
        }
    }
}
