import org.jspecify.annotations.NullMarked;

/** The administration commands: CONFIG, INFO, COMMAND, DEBUG, TIME and LOLWUT. */
@NullMarked
module dev.aerie.redis.admin {
    requires dev.aerie.redis.core;
    requires java.management;
    requires jdk.management;

    provides dev.aerie.redis.core.spi.Subsystem with
            dev.aerie.redis.admin.AdminSubsystem;
}
