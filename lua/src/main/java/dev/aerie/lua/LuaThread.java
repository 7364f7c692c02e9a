package dev.aerie.lua;

/** A value of type "thread": a coroutine. Hosts must not implement it. */
public interface LuaThread {}
