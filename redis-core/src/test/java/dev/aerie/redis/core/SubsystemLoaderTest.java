package dev.aerie.redis.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SubsystemLoaderTest {
    private static class Base implements Subsystem {
        @Override
        public void install(ServiceRegistry services) {}
    }

    private static final class Independent extends Base {}

    private static final class AboveBase extends Base {
        @Override
        public Set<Class<? extends Subsystem>> getDependencies() {
            return Set.of(Base.class);
        }
    }

    @Test
    void sortsByDependenciesAndThenByName() {
        List<Subsystem> found = List.of(new Independent(), new AboveBase(), new Base());

        assertThat(SubsystemLoader.sortByDependencies(found))
                .containsExactly(found.get(2), found.get(0), found.get(1));
    }

    @Test
    void namesTheSubsystemWhoseDependencyIsMissing() {
        assertThatThrownBy(() -> SubsystemLoader.sortByDependencies(List.of(new AboveBase())))
                .hasMessageContaining("AboveBase");
    }
}
