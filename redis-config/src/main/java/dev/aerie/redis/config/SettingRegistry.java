package dev.aerie.redis.config;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Setting.Trait;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one server. The configuration is read before any setting is declared, so its
 * directives are kept here until a declaration claims them. {@link #verify} rejects the rest.
 */
public final class SettingRegistry implements Settings {
    private final @Nullable Path file;
    private final List<Directive> unclaimed;
    private final List<Directive> externalDirectives;
    private final Setting<Boolean> sourceAware =
            Setting.ofBoolean("config-rewrite-source-aware", false)
                    .with(Trait.HIDDEN, Trait.IMMUTABLE)
                    .summary(
                            "Whether CONFIG REWRITE omits what flags and standard input have set, and keeps unchanged lines.");
    private final List<Setting<?>> settings = new ArrayList<>();
    private final Map<String, Setting<?>> byName = new LinkedHashMap<>();
    private final Map<Setting<?>, Directive> lastDirectives = new HashMap<>();
    private final Map<String, DirectiveList> lists = new LinkedHashMap<>();
    private final Set<String> removedNames = new LinkedHashSet<>();
    private final Map<String, Runnable> validators = new HashMap<>();
    private final Setting<Path> directory =
            Setting.of("dir", DirectorySyntax.getWorkingDirectory(), new DirectorySyntax())
                    .with(Trait.PROTECTED)
                    .summary("The directory that relative paths start from.");
    private List<Setting<?>> inert = List.of();

    public SettingRegistry(Configuration configuration) {
        file = configuration.file();
        unclaimed = DirectiveMerger.applyUnsets(configuration.directives());
        // Explicit, so that a rewritten file finds the same data from wherever it is used.
        directory.assign(directory.get(), true);
        declare(directory);
        declare(sourceAware);
        List<Directive> all = configuration.directives();
        externalDirectives = all.subList(configuration.fileDirectiveCount(), all.size());
    }

    /** Throws {@link ConfigException} if the configuration holds a bad value for the setting. */
    @Override
    public void declare(Setting<?> setting) {
        List<String> names = getNames(setting);
        for (String name : names) {
            if (byName.putIfAbsent(name, setting) != null) {
                throw new IllegalStateException("The setting " + name + " is declared twice");
            }
        }
        settings.add(setting);
        names.forEach(removedNames::remove);
        applyDirectives(setting, claim(names));
    }

    private <T> void applyDirectives(Setting<T> setting, List<Directive> directives) {
        if (!directives.isEmpty()) {
            setting.assign(DirectiveMerger.mergeValues(setting, directives), true);
            lastDirectives.put(setting, directives.getLast());
        }
    }

    /** Runs declarations with further directives, and rejects the first that they do not claim. */
    public void declareWith(List<Directive> directives, Runnable declarations) {
        unclaimed.addAll(directives);
        List<Directive> unclaimedDirectives;
        try {
            declarations.run();
        } finally {
            unclaimedDirectives = claim(directives.stream().map(Directive::name).toList());
        }
        if (!unclaimedDirectives.isEmpty()) {
            throw unclaimedDirectives.getFirst().createError("the module has no such setting");
        }
    }

    /** Removes {@code setting}. CONFIG REWRITE drops its lines, which nothing would claim. */
    public void remove(Setting<?> setting) {
        settings.remove(setting);
        lastDirectives.remove(setting);
        for (String name : getNames(setting)) {
            byName.remove(name);
            removedNames.add(name);
        }
    }

    /**
     * Declares a directive that is not a setting, such as {@code user}, and returns its occurrences
     * in order. Each has at least one argument. CONFIG REWRITE writes the entries of {@code list}.
     */
    public List<Directive> declareList(String name, DirectiveList list) {
        lists.put(name, list);
        return DirectiveMerger.mergeEntries(list, claim(List.of(name)));
    }

    /**
     * Adds a check across settings. When CONFIG SET changes the setting {@code name}, it runs
     * {@code validator} after assigning all new values and before calling any observer. The
     * validator rejects the command by throwing {@link SettingException}.
     */
    public void addValidator(String name, Runnable validator) {
        validators.merge(
                name,
                validator,
                (first, second) ->
                        () -> {
                            first.run();
                            second.run();
                        });
    }

    public void validateChange(Setting<?> setting) {
        validators.getOrDefault(setting.name(), () -> {}).run();
    }

    /** Ends the declarations, and rejects the first directive that none of them has claimed. */
    public void verify() {
        int declared = settings.size();
        InertSettings.declareIn(this::declareIfAbsent);
        UnsupportedSettings.declareIn(this::declareIfAbsent);
        inert = List.copyOf(settings.subList(declared, settings.size()));
        claim(InertSettings.DEPRECATED_DIRECTIVES);
        UnsupportedSettings.rejectSentinel(claim(List.of("sentinel")));
        if (!unclaimed.isEmpty()) {
            throw unclaimed.getFirst().createError("Bad directive or wrong number of arguments");
        }
    }

    /** The settings that are accepted but that nothing reads. They are known after verify. */
    public List<Setting<?>> getInertSettings() {
        return inert;
    }

    /** The exception to throw at start-up for a value that is well-formed but cannot be used. */
    public ConfigException createError(Setting<?> setting, String cause) {
        Directive directive = lastDirectives.get(setting);
        return directive != null
                ? directive.createError(cause)
                : new ConfigException("'" + setting.name() + "': " + cause);
    }

    /** Finds a setting by its name or an alias, in any letter case. */
    public @Nullable Setting<?> find(String name) {
        return byName.get(name.toLowerCase(Locale.ROOT));
    }

    /** Whether the arguments of the setting or {@link DirectiveList} {@code name} may be secret. */
    public boolean isSensitive(String name) {
        Setting<?> setting = find(name);
        return setting != null ? setting.is(Trait.SENSITIVE) : lists.containsKey(name);
    }

    /** Every setting, in the order of declaration. */
    public List<Setting<?>> all() {
        return Collections.unmodifiableList(settings);
    }

    /** The path as seen from {@code dir}. A JVM cannot change its own directory. */
    public Path resolve(String path) {
        return directory.get().resolve(path);
    }

    public void onDirectoryChange(Runnable observer) {
        directory.onChange(_ -> observer.run());
    }

    /** The configuration file, if the server was started with one. */
    public @Nullable Path file() {
        return file;
    }

    boolean isRewriteSourceAware() {
        return sourceAware.get();
    }

    /** Returns the start-up directives that came from flags or standard input. */
    List<Directive> getExternalDirectives() {
        return externalDirectives;
    }

    /** Returns the plans of CONFIG REWRITE for the directives that are not declared settings. */
    List<RewritePlan> getDirectivePlans() {
        List<RewritePlan> plans = new ArrayList<>();
        lists.forEach(
                (name, list) -> plans.add(new RewritePlan.OfList(name, list, list.getEntries())));
        removedNames.forEach(name -> plans.add(new RewritePlan.OfRemovedSetting(name)));
        return plans;
    }

    public static List<String> getNames(Setting<?> setting) {
        List<String> names = new ArrayList<>(setting.aliases());
        names.addFirst(setting.name());
        return names;
    }

    private void declareIfAbsent(Setting<?> setting) {
        if (Collections.disjoint(byName.keySet(), getNames(setting))) {
            declare(setting);
        }
    }

    private List<Directive> claim(List<String> names) {
        List<Directive> claimed = new ArrayList<>();
        for (Directive directive : unclaimed) {
            if (names.contains(directive.name())) {
                claimed.add(directive);
            }
        }
        if (!claimed.isEmpty()) {
            unclaimed.removeIf(directive -> names.contains(directive.name()));
        }
        return claimed;
    }
}
