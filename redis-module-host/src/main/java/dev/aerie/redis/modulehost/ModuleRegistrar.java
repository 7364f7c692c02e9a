package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.host.Authenticator;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.api.host.KeyListener;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.host.RequestFilter;
import dev.aerie.redis.api.host.ServerEvent;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.TypeCodec;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.config.Directive;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.runtime.ServerEvents;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.module.AuxiliaryType;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Gatherers;

/** Registers one module's declarations, and records how to unregister them. */
final class ModuleRegistrar implements Registrar {
    /**
     * The origin of a module. {@code path} is empty unless {@code loadmodule} or MODULE LOAD named
     * one.
     */
    record Source(String path, List<String> arguments, List<Directive> settings, Trust trust) {
        static final Source CORE = new Source("", List.of(), List.of(), Trust.CORE);
        static final Source BUNDLED = new Source("", List.of(), List.of(), Trust.BUNDLED);
        static final Source PROVIDED = new Source("", List.of(), List.of(), Trust.GUARDED);
    }

    /** How a module's code is run. */
    enum Trust {
        /** Directly, as the server's own commands. */
        CORE,
        /** Directly, but validated and listed as a module. */
        BUNDLED,
        GUARDED
    }

    /** The registries to which a module adds its declarations. */
    record Registries(
            CommandTable commands,
            SettingRegistry settings,
            InfoRegistry info,
            Store store,
            KeyEventQueue events,
            ServerEvents serverEvents,
            RequestFilters filters,
            Authenticators authenticators) {}

    private final Registries registries;
    private final Log log;
    private final String name;
    private final int version;
    private final Source source;
    private final ModuleHost host;
    private final Set<String> commandNames = new HashSet<>();
    private final List<Type<?>> types = new ArrayList<>();
    private final Map<Type<?>, TypeCodec<?>> serverCodecs = new HashMap<>();
    private final ArrayDeque<Runnable> undoActions = new ArrayDeque<>();
    private List<Setting<?>> settings = List.of();
    private boolean hasAuxiliaryData;
    private boolean installing;
    private int firstSettingIndex;

    ModuleRegistrar(Registries registries, ModuleHost host, int version, Source source, Log log) {
        this.registries = registries;
        this.host = host;
        this.version = version;
        this.source = source;
        this.log = log;
        name = host.getModuleName();
    }

    String name() {
        return name;
    }

    int version() {
        return version;
    }

    Source source() {
        return source;
    }

    boolean hasTypes() {
        return !types.isEmpty() || hasAuxiliaryData;
    }

    /** Adds all that the module declares or, if that throws, nothing. */
    void install(CommandModule module) {
        firstSettingIndex = registries.settings.all().size();
        installing = true;
        try {
            registries.settings.declareWith(source.settings, () -> module.install(this));
            if (source.trust != Trust.CORE) {
                getDeclaredSettings().forEach(DeclarationValidator::check);
            }
            registries
                    .store
                    .moduleTypes()
                    .add(name, types, serverCodecs, source.trust != Trust.GUARDED);
            settings = getDeclaredSettings();
        } catch (Throwable failure) {
            settings = getDeclaredSettings();
            remove();
            throw failure;
        } finally {
            installing = false;
        }
    }

    private List<Setting<?>> getDeclaredSettings() {
        return registries.settings.all().stream().skip(firstSettingIndex).toList();
    }

    void remove() {
        settings.forEach(registries.settings::remove);
        host.close();
        registries.events.unsubscribe(host);
        while (!undoActions.isEmpty()) {
            try {
                undoActions.pop().run();
            } catch (RuntimeException | LinkageError e) {
                log.warning("The module '" + name + "' failed as it was unloaded", e);
            }
        }
        host.getMemoryAccount().releaseAll();
    }

    @Override
    public void add(Command... commands) {
        host.checkUsable();
        if (source.trust == Trust.CORE) {
            registries.commands.add(commands);
            return;
        }
        for (Command command : commands) {
            DeclarationValidator.check(command, commandNames);
            if (source.trust == Trust.GUARDED) {
                DeclarationValidator.checkSyntax(command);
            }
            Handler handler = command.handler();
            registries.commands.add(
                    command.inModule(name, handler == null ? null : wrapHandler(handler)));
            commandNames.add(command.name());
            if (!command.name().contains("|")) {
                var entry = registries.commands.findDeclared(command.name());
                undoActions.push(() -> registries.commands.remove(Objects.requireNonNull(entry)));
            }
        }
    }

    @Override
    public void addInCategory(String category, Command... commands) {
        String categoryName = DeclarationValidator.checkCategory(category);
        for (Command command : commands) {
            add(command);
            Objects.requireNonNull(registries.commands.findDeclared(command.name()))
                    .addAclCategory(categoryName);
        }
    }

    private Handler wrapHandler(Handler handler) {
        return source.trust == Trust.BUNDLED
                ? host.wrapBundled(handler)
                : host.wrapGuarded(handler);
    }

    @Override
    public void add(Type<?> type) {
        checkInstalling();
        DeclarationValidator.checkName("type", type.name());
        types.add(type);
    }

    @Override
    public void add(Type<BlockValue> type, BlockCodec codec) {
        add(type);
        serverCodecs.put(type, codec);
    }

    @Override
    public <S> DatasetLocal<S> addDatasetLocal(Supplier<S> factory, Consumer<? super S> onDiscard) {
        checkInstalling();
        var slot = new DatasetSlot<>(registries.store, host, factory, onDiscard);
        undoActions.push(slot::close);
        return slot;
    }

    @Override
    public void observeKeyspace(
            DatasetLocal<? extends KeyspaceObserver> observer, Predicate<Type<?>> typeFilter) {
        checkInstalling();
        var adapter =
                new ObserverAdapter(
                        host,
                        DatasetSlot.of(observer, host),
                        typeFilter,
                        source.trust == Trust.GUARDED);
        registries.store.addObserver(adapter);
        undoActions.push(() -> registries.store.removeObserver(adapter));
    }

    @Override
    public void addAuxiliaryData(
            String typeName, int encodingVersion, DatasetLocal<? extends AuxiliaryData> data) {
        checkInstalling();
        DatasetSlot<? extends AuxiliaryData> slot = DatasetSlot.of(data, host);
        var type = new AuxiliaryType(name, typeName, encodingVersion, slot::get);
        registries.store.moduleTypes().addAuxiliaryType(type);
        undoActions.push(() -> registries.store.moduleTypes().removeAuxiliaryType(type));
        hasAuxiliaryData = true;
    }

    @Override
    public Settings settings() {
        checkInstalling();
        return registries.settings;
    }

    @Override
    public void info(Supplier<Map<String, ?>> values) {
        checkInstalling();
        String section = name.toLowerCase(Locale.ROOT);
        Consumer<InfoFields> contributor =
                fields ->
                        host.runTask(
                                0,
                                () ->
                                        values.get()
                                                .forEach((field, value) ->
                                                        fields.add(
                                                                name + "_" + field,
                                                                String.valueOf(value))));
        registries.info.section(section, contributor);
        undoActions.push(() -> registries.info.remove(section, contributor));
    }

    @Override
    public void onKeyEvent(KeyListener listener, KeyEvent.Group... groups) {
        checkInstalling();
        if (groups.length == 0) {
            throw new IllegalArgumentException("A listener needs at least one group of events");
        }
        registries.events.subscribe(host, listener, Set.copyOf(List.of(groups)));
    }

    @Override
    public void onServerEvent(Consumer<ServerEvent> listener) {
        checkInstalling();
        undoActions.push(
                registries.serverEvents.subscribe(
                        event -> host.runCallback(() -> listener.accept(event))));
    }

    @Override
    public void addRequestFilter(RequestFilter filter) {
        checkInstalling();
        undoActions.push(registries.filters.add(name, filter));
    }

    @Override
    public void addAuthenticator(Authenticator authenticator, Duration timeout) {
        checkInstalling();
        undoActions.push(registries.authenticators.add(host, authenticator, timeout));
    }

    @Override
    public void onUnload(Runnable action) {
        checkInstalling();
        undoActions.push(action);
    }

    @Override
    public List<String> arguments() {
        return source.arguments;
    }

    @Override
    public void applyArgumentsAsSettings() {
        checkInstalling();
        for (List<String> pair :
                source.arguments.stream().gather(Gatherers.windowFixed(2)).toList()) {
            Setting<?> setting =
                    getDeclaredSettings().stream()
                            .filter(candidate ->
                                    candidate.name().equalsIgnoreCase(pair.getFirst())
                                            && pair.size() == 2)
                            .findFirst()
                            .orElseThrow(() ->
                                    new IllegalArgumentException(
                                            "The argument '"
                                                    + pair.getFirst()
                                                    + "' is not a setting of the module followed by a value"));
            assign(setting, pair.getLast());
        }
    }

    private static <T> void assign(Setting<T> setting, String text) {
        try {
            setting.assign(setting.syntax().parse(text, setting.get()), true);
        } catch (SettingException e) {
            throw new IllegalArgumentException("Invalid value of " + setting.name(), e);
        }
    }

    @Override
    public Host host() {
        return host;
    }

    private void checkInstalling() {
        if (!installing) {
            throw new IllegalStateException(
                    "This Registrar method may be called only during install");
        }
    }
}
