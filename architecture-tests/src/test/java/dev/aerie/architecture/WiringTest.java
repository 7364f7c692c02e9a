package dev.aerie.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaConstructor;
import dev.aerie.redis.core.Server;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Only wiring code sees a whole server. Every other class is given the collaborators that it uses.
 */
class WiringTest {
    /** Seven collaborators, and one value such as a setting. */
    private static final int MAX_CONSTRUCTOR_PARAMETERS = 8;

    private static final String FUZZ_HARNESS = "dev.aerie.fuzz.harness.InMemoryServer";

    /** The classes that build or run a server. */
    private static final Set<String> SERVER_OWNERS =
            Set.of(
                    Server.class.getName(),
                    "dev.aerie.redis.server.ServerAssembly",
                    "dev.aerie.redis.server.Main",
                    "dev.aerie.redis.server.CheckMain",
                    "dev.aerie.redis.core.ServerThread",
                    "dev.aerie.redis.testkit.TestServer",
                    "dev.aerie.redis.testkit.SimulatedServer",
                    FUZZ_HARNESS);

    private static final Set<String> REGISTRY_OWNERS =
            Set.of(
                    Server.class.getName(),
                    FUZZ_HARNESS,
                    "dev.aerie.redis.testkit.PropagationRecordingServer");

    @Test
    void onlyItsOwnersReferToServer() {
        classes()
                .that()
                .belongToAnyOf(Server.class)
                .should()
                .onlyHaveDependentClassesThat(isOrIsNestedIn(SERVER_OWNERS))
                .check(ProjectClasses.ALL);
    }

    @Test
    void onlySubsystemsUseTheServiceRegistry() {
        classes()
                .that()
                .belongToAnyOf(ServiceRegistry.class)
                .should()
                .onlyHaveDependentClassesThat(
                        JavaClass.Predicates.assignableTo(Subsystem.class)
                                .or(isOrIsNestedIn(REGISTRY_OWNERS)))
                .check(ProjectClasses.ALL);
    }

    @Test
    void noSubsystemKeepsTheServiceRegistry() {
        noFields()
                .that()
                .areDeclaredInClassesThat()
                .implement(Subsystem.class)
                .should()
                .haveRawType(ServiceRegistry.class)
                .check(ProjectClasses.ALL);
    }

    @Test
    void constructorsTakeFewCollaborators() {
        List<String> tooLong =
                ProjectClasses.ALL.stream()
                        .filter(type ->
                                type.getPackageName().matches("dev\\.aerie\\.(redis|modules).*")
                                        && !type.isRecord())
                        .flatMap(type -> type.getConstructors().stream())
                        .filter(constructor ->
                                constructor.getParameters().size() > MAX_CONSTRUCTOR_PARAMETERS)
                        .map(JavaConstructor::getFullName)
                        .toList();

        assertThat(tooLong).as("constructors whose classes have too many jobs").isEmpty();
    }

    private static DescribedPredicate<JavaClass> isOrIsNestedIn(Set<String> classNames) {
        return DescribedPredicate.describe(
                "belong to " + classNames,
                type -> classNames.contains(type.getName().split("\\$", 2)[0]));
    }
}
