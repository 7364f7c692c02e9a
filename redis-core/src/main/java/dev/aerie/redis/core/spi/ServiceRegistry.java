package dev.aerie.redis.core.spi;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The services of one server, by type. Only a {@link Subsystem} may use it. */
public final class ServiceRegistry {
    private final Map<Class<?>, Object> services = new HashMap<>();

    /** Registers {@code service} as the only one of {@code type}, and returns it. */
    public <T> T add(Class<T> type, T service) {
        if (services.putIfAbsent(type, service) != null) {
            throw new IllegalStateException(
                    "The service " + type.getName() + " is registered twice");
        }
        return service;
    }

    /** Returns the service of {@code type}, which an earlier subsystem must have registered. */
    public <T> T get(Class<T> type) {
        T service = find(type);
        if (service == null) {
            throw new IllegalStateException("The service " + type.getName() + " is not registered");
        }
        return service;
    }

    /** Returns the service of {@code type}, or null if none is registered. */
    public <T> @Nullable T find(Class<T> type) {
        return type.cast(services.get(type));
    }
}
