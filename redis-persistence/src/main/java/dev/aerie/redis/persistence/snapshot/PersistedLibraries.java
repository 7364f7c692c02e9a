package dev.aerie.redis.persistence.snapshot;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The function libraries that snapshots save and loads restore. Without scripting there are none.
 */
public final class PersistedLibraries implements FunctionLibraries {
    private @Nullable FunctionLibraries registry;

    public void setRegistry(FunctionLibraries registry) {
        this.registry = registry;
    }

    @Override
    public List<Bytes> getSources() {
        return registry == null ? List.of() : registry.getSources();
    }

    @Override
    public void replace(List<Bytes> sources) {
        if (registry != null) {
            registry.replace(sources);
        } else if (!sources.isEmpty()) {
            throw new UnsupportedOperationException("this server has no scripting");
        }
    }

    @Override
    public void add(List<Bytes> sources, boolean mayReplace) {
        if (registry != null) {
            registry.add(sources, mayReplace);
        } else {
            replace(sources);
        }
    }
}
