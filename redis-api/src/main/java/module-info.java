import org.jspecify.annotations.NullMarked;

/** The API for commands: their declarations, arguments, data access and replies. */
@NullMarked
module dev.aerie.redis.api {
    requires static transitive org.jspecify;
    requires ch.randelshofer.fastdoubleparser;
    requires com.dynatrace.hash4j;

    exports dev.aerie.redis.api;
    exports dev.aerie.redis.api.bytes;
    exports dev.aerie.redis.api.host;
    exports dev.aerie.redis.api.internal to
            dev.aerie.redis.commands,
            dev.aerie.redis.modulehost;
    exports dev.aerie.redis.api.setting;
    exports dev.aerie.redis.api.type;
    exports dev.aerie.redis.api.value;
}
