package dev.aerie.redis.api.setting;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One setting of one server: its name, its syntax and its current value.
 *
 * {@snippet :
 * var hz = Setting.ofInt("hz", 10, 1, 500).summary("Cron runs a second.").declareIn(settings);
 * }
 */
public final class Setting<T> {
    /** A restriction on a setting. */
    public enum Trait {
        /** It can be set only at start-up. */
        IMMUTABLE,
        /** CONFIG SET changes it only under {@code enable-protected-configs}. */
        PROTECTED,
        /** Its value never reaches a log, the slow log or MONITOR. */
        SENSITIVE,
        /** CONFIG GET shows it only when asked for by its exact name. */
        HIDDEN,
        /** CONFIG REWRITE does not write it, and keeps the file's own lines for it. */
        TRANSIENT
    }

    private final String name;
    private final Syntax<T> syntax;
    private final T defaultValue;
    private final List<String> aliases = new ArrayList<>();
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private final List<Consumer<T>> observers = new ArrayList<>();
    private String summary = "";
    private T value;
    private boolean explicit;

    private Setting(String name, T defaultValue, Syntax<T> syntax) {
        this.name = name;
        this.syntax = syntax;
        this.defaultValue = defaultValue;
        this.value = defaultValue;
    }

    public static <T> Setting<T> of(String name, T defaultValue, Syntax<T> syntax) {
        return new Setting<>(name, defaultValue, syntax);
    }

    public static Setting<Boolean> ofBoolean(String name, boolean defaultValue) {
        return of(name, defaultValue, Syntaxes.yesNo());
    }

    public static Setting<Integer> ofInt(String name, int defaultValue, int min, int max) {
        return of(name, defaultValue, (text, _) -> (int) Syntaxes.parseInteger(text, min, max));
    }

    public static Setting<Long> ofLong(String name, long defaultValue, long min, long max) {
        return of(name, defaultValue, (text, _) -> Syntaxes.parseInteger(text, min, max));
    }

    /** A number of bytes, which may be written with a unit. */
    public static Setting<Long> ofMemory(String name, long defaultValue, long min, long max) {
        return of(name, defaultValue, Syntaxes.memory(min, max));
    }

    public static Setting<String> ofText(String name, String defaultValue) {
        return of(name, defaultValue, (text, _) -> text);
    }

    public static <E extends Enum<E>> Setting<E> ofChoice(String name, E defaultValue) {
        return of(name, defaultValue, Syntaxes.choice(defaultValue.getDeclaringClass()));
    }

    /** Adds an alternative name. */
    public Setting<T> alias(String alias) {
        aliases.add(alias);
        return this;
    }

    public Setting<T> with(Trait... added) {
        traits.addAll(List.of(added));
        return this;
    }

    /** Sets the one-sentence description for the manual. */
    public Setting<T> summary(String sentence) {
        summary = sentence;
        return this;
    }

    public String summary() {
        return summary;
    }

    /** Ends the declaration. From here on {@link #get()} returns the configured value. */
    public Setting<T> declareIn(Settings settings) {
        settings.declare(this);
        return this;
    }

    /**
     * Calls {@code observer} after CONFIG SET has changed the value. It may reject the value by
     * throwing {@link SettingException}, and is then called again with the old value.
     */
    public void onChange(Consumer<T> observer) {
        observers.add(observer);
    }

    /** Calls the observer now, and again as {@link #onChange} does. */
    public void follow(Consumer<T> observer) {
        observer.accept(value);
        onChange(observer);
    }

    public T get() {
        return value;
    }

    /** Whether the user has given a value, even one equal to the default. */
    public boolean isExplicit() {
        return explicit;
    }

    public String name() {
        return name;
    }

    public List<String> aliases() {
        return List.copyOf(aliases);
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    public Syntax<T> syntax() {
        return syntax;
    }

    public T defaultValue() {
        return defaultValue;
    }

    /**
     * Stores {@code newValue} without notifying observers, so that several settings can change
     * atomically.
     */
    public void assign(T newValue, boolean byUser) {
        value = newValue;
        explicit = byUser;
    }

    /** Notifies the observers of the current value. */
    public void publish() {
        observers.forEach(observer -> observer.accept(value));
    }
}
