package dev.aerie.lua;

import org.jspecify.annotations.Nullable;

/** An empty userdata value, as {@code newproxy} creates: only an identity and a metatable. */
public final class LuaUserdata {
    private final @Nullable LuaTable metatable;

    public LuaUserdata(@Nullable LuaTable metatable) {
        this.metatable = metatable;
    }

    public @Nullable LuaTable getMetatable() {
        return metatable;
    }
}
