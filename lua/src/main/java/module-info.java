import org.jspecify.annotations.NullMarked;

/**
 * Lua 5.1, sandboxed from Java, files and the network. The entry point is {@link
 * dev.aerie.lua.state.LuaState}.
 */
@NullMarked
module dev.aerie.lua {
    requires static transitive org.jspecify;
    requires ch.randelshofer.fastdoubleparser;

    exports dev.aerie.lua to
            dev.aerie.redis.scripting;
    exports dev.aerie.lua.library to
            dev.aerie.redis.scripting;
    exports dev.aerie.lua.state to
            dev.aerie.redis.scripting;
    exports dev.aerie.lua.text to
            dev.aerie.redis.scripting;
}
