import org.jspecify.annotations.NullMarked;

/** EVAL and FUNCTION: Lua scripts that call commands. */
@NullMarked
module dev.aerie.redis.scripting {
    requires dev.aerie.lua;
    requires dev.aerie.redis.persistence;

    provides dev.aerie.redis.core.spi.Subsystem with
            dev.aerie.redis.scripting.ScriptingSubsystem;
}
