package dev.aerie.lua;

/** A value of type "function": a {@link Builtin} or a Lua closure. Hosts must not implement it. */
public interface LuaFunction {}
