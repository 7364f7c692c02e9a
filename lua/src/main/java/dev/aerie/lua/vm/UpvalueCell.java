package dev.aerie.lua.vm;

import org.jspecify.annotations.Nullable;

/** The heap cell of a local variable that is both captured by a closure and reassigned. */
public final class UpvalueCell {
    private @Nullable Object value;

    public UpvalueCell(@Nullable Object value) {
        this.value = value;
    }

    public @Nullable Object get() {
        return value;
    }

    public void set(@Nullable Object newValue) {
        value = newValue;
    }
}
