package dev.aerie.redis.core;

import dev.aerie.redis.core.spi.Subsystem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** Finds the subsystems that are provided as services, and orders them for installation. */
final class SubsystemLoader {
    private SubsystemLoader() {}

    static List<Subsystem> loadAll() {
        List<Subsystem> found = new ArrayList<>();
        ServiceLoader.load(Subsystem.class).forEach(found::add);
        return sortByDependencies(found);
    }

    /**
     * Returns {@code subsystems} in layers, each after those that it depends on. A layer is sorted
     * by class name, so that the order does not depend on the module path.
     */
    static List<Subsystem> sortByDependencies(List<Subsystem> subsystems) {
        var pending = new TreeMap<String, Subsystem>();
        subsystems.forEach(subsystem -> pending.put(subsystem.getClass().getName(), subsystem));
        var sorted = new LinkedHashMap<Class<?>, Subsystem>();
        while (!pending.isEmpty()) {
            List<Subsystem> layer = new ArrayList<>(pending.values());
            layer.removeIf(subsystem -> !sorted.keySet().containsAll(subsystem.getDependencies()));
            if (layer.isEmpty()) {
                throw new IllegalStateException(
                        "The dependencies of " + pending.keySet() + " are missing or form a cycle");
            }
            for (Subsystem subsystem : layer) {
                pending.remove(subsystem.getClass().getName());
                sorted.put(subsystem.getClass(), subsystem);
            }
        }
        return List.copyOf(sorted.values());
    }
}
