import org.jspecify.annotations.NullMarked;

/**
 * Test support for Aerie's own modules. Its servers consist of core and of the subsystems and
 * command modules that {@link java.util.ServiceLoader} finds. It is open, since JUnit runs it.
 */
@NullMarked
open module dev.aerie.redis.testkit {
    requires transitive dev.aerie.redis.core;
    requires dev.aerie.redis.modulehost;
    requires org.assertj.core;
    requires transitive org.junit.jupiter.api;
    requires transitive org.junit.jupiter.params;

    exports dev.aerie.redis.testkit;
    exports dev.aerie.redis.testkit.differential;
    exports dev.aerie.redis.testkit.replication;

    uses dev.aerie.redis.core.spi.Subsystem;
}
