import org.jspecify.annotations.NullMarked;

/** Gives a Spring Boot test an Aerie server. It is open, since Spring instantiates its classes. */
@NullMarked
open module dev.aerie.redis.spring {
    requires transitive dev.aerie.redis.server;
    requires dev.aerie.redis.junit;
    requires spring.beans;
    requires spring.boot.autoconfigure;
    requires spring.boot.data.redis;
    requires spring.context;
    requires spring.core;
    requires spring.test;

    exports dev.aerie.redis.spring;
}
