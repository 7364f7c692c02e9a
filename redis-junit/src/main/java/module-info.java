import org.jspecify.annotations.NullMarked;

/** A JUnit Jupiter extension that gives tests an Aerie server. */
@NullMarked
module dev.aerie.redis.junit {
    requires transitive dev.aerie.redis.server;
    requires transitive org.junit.jupiter.api;

    exports dev.aerie.redis.junit;
    exports dev.aerie.redis.junit.internal to
            dev.aerie.redis.spring;
}
