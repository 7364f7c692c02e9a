package dev.aerie.redis.core.spi;

import java.io.IOException;
import java.util.Set;

/**
 * The wiring of one part of a server. It takes services from the registry, passes them to the
 * constructors of its classes, and registers the services that it provides. No other class may use
 * the registry.
 *
 * <p>Each server has its own instance, which {@link java.util.ServiceLoader} usually creates. Every
 * subsystem completes one phase before any enters the next.
 */
@FunctionalInterface
public interface Subsystem {
    /** Returns the subsystems whose services this one uses. Those of core are always installed. */
    default Set<Class<? extends Subsystem>> getDependencies() {
        return Set.of();
    }

    /** Creates the subsystem's objects, and declares its commands and settings. */
    void install(ServiceRegistry services) throws IOException;

    /**
     * Makes the declarations that must follow all others. It is called in reverse install order.
     */
    default void finishInstall(ServiceRegistry services) {}

    /** Called once the configuration is verified and the ports are open, before the loop runs. */
    default void start(ServiceRegistry services) throws IOException {}
}
