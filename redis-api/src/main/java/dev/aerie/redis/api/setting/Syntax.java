package dev.aerie.redis.api.setting;

import java.util.List;

/** How a setting's value is read from text and written back. */
public interface Syntax<T> {
    /**
     * Reads a value.
     *
     * @param text what CONFIG SET was given, or a directive's arguments joined by spaces
     * @param current the value so far, for settings that are changed one part at a time
     * @throws SettingException if the text is not valid
     */
    T parse(String text, T current);

    /** The value as CONFIG GET shows it. */
    default String format(T value) {
        return String.valueOf(value);
    }

    /** Whether a directive may have several arguments, as {@code bind} does. */
    default boolean takesSeveralWords() {
        return false;
    }

    /** Whether a repeated directive adds to the earlier ones, as {@code save} does. */
    default boolean accumulates() {
        return false;
    }

    /** The arguments of each directive that CONFIG REWRITE writes for the value. */
    default List<List<String>> directives(T value) {
        String text = format(value);
        return List.of(takesSeveralWords() ? List.of(text.split(" ", -1)) : List.of(text));
    }
}
