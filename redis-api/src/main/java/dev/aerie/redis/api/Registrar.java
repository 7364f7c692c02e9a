package dev.aerie.redis.api;

import dev.aerie.redis.api.host.Authenticator;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.api.host.KeyListener;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.host.RequestFilter;
import dev.aerie.redis.api.host.ServerEvent;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Receives a module's declarations for one server. All but commands must be declared during {@link
 * CommandModule#install}. If that throws, or the module is unloaded, all are unregistered.
 */
public interface Registrar {
    /** Adds commands. A container comes before its subcommands. */
    void add(Command... commands);

    /**
     * As {@link #add(Command...)}, and puts the commands in the module's own ACL {@code category},
     * besides the categories that they declare. Several modules may share a category.
     */
    default void addInCategory(String category, Command... commands) {
        throw new UnsupportedOperationException("addInCategory");
    }

    /** Adds a module's own {@link Type}. A module that has one cannot be unloaded. */
    void add(Type<?> type);

    /**
     * As {@link #add(Type)}, with a {@code codec} for this server alone, such as one that reads a
     * setting.
     */
    default void add(Type<BlockValue> type, BlockCodec codec) {
        throw new UnsupportedOperationException("add");
    }

    /**
     * Adds state with one instance for each dataset.
     *
     * @param factory creates an instance when it is first needed, and must not call the server
     * @param onDiscard receives an instance whose dataset has been replaced or abandoned, or whose
     *     module is being unloaded
     */
    default <S> DatasetLocal<S> addDatasetLocal(
            Supplier<S> factory, Consumer<? super S> onDiscard) {
        throw new UnsupportedOperationException("addDatasetLocal");
    }

    /**
     * Notifies each dataset's instance of {@code observer} of its changes from now on.
     *
     * @param typeFilter selects the types of the keys to report. Its result for a type must be
     *     constant, and keys of other built-in types are written at full speed.
     */
    default void observeKeyspace(
            DatasetLocal<? extends KeyspaceObserver> observer, Predicate<Type<?>> typeFilter) {
        throw new UnsupportedOperationException("observeKeyspace");
    }

    /**
     * Saves and loads each dataset's instance of {@code data} with its keys. A module that has such
     * data cannot be unloaded.
     *
     * @param typeName Redis's name of the module type, as for {@link Type#ofBlocks}
     * @param encodingVersion as {@link dev.aerie.redis.api.type.TypeCodec#encodingVersion}
     */
    default void addAuxiliaryData(
            String typeName, int encodingVersion, DatasetLocal<? extends AuxiliaryData> data) {
        throw new UnsupportedOperationException("addAuxiliaryData");
    }

    /** Returns the registry for settings, whose names by convention start with {@code module.}. */
    Settings settings();

    /** Adds the INFO section of the module's name. Each field gets that name as a prefix. */
    void info(Supplier<Map<String, ?>> fields);

    /**
     * Subscribes {@code listener} to {@code groups}, regardless of {@code notify-keyspace-events}.
     */
    void onKeyEvent(KeyListener listener, KeyEvent.Group... groups);

    /**
     * Notifies {@code listener} synchronously of each event. It must not call the server, except
     * through {@link Host#execute}.
     */
    default void onServerEvent(Consumer<ServerEvent> listener) {
        throw new UnsupportedOperationException("onServerEvent");
    }

    /** Adds {@code filter}, which runs after those that were added before it. */
    default void addRequestFilter(RequestFilter filter) {
        throw new UnsupportedOperationException("addRequestFilter");
    }

    /**
     * Adds {@code authenticator}, which is asked if all that were added before it abstain.
     *
     * @param timeout how long a client waits for its decision before the login fails
     */
    default void addAuthenticator(Authenticator authenticator, Duration timeout) {
        throw new UnsupportedOperationException("addAuthenticator");
    }

    /** Runs the action when the module is unloaded or the server stops. */
    void onUnload(Runnable action);

    /** Returns the arguments after the path in {@code loadmodule} or MODULE LOAD. */
    List<String> arguments();

    /**
     * Reads the {@link #arguments} as pairs of a name and a value, and assigns them to the settings
     * that the module has declared so far.
     *
     * @throws IllegalArgumentException if a name is not that of such a setting, or has no valid
     *     value
     */
    default void applyArgumentsAsSettings() {
        throw new UnsupportedOperationException("applyArgumentsAsSettings");
    }

    /** The server's services, which the module may keep. */
    Host host();
}
