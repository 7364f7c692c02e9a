package dev.aerie.architecture;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.List;
import org.junit.jupiter.api.Test;

class PackageCyclesTest {
    /**
     * Released packages whose public types refer to each other. Each pattern counts as one package.
     */
    private static final List<String> RELEASED_CYCLES =
            List.of("dev\\.aerie\\.ae(\\.spi)?", "dev\\.aerie\\.redis\\.api(\\.host|\\.value)?");

    private static final class Packages implements SliceAssignment {
        @Override
        public SliceIdentifier getIdentifierOf(JavaClass type) {
            String name = type.getPackageName();
            return SliceIdentifier.of(
                    RELEASED_CYCLES.stream().filter(name::matches).findAny().orElse(name));
        }

        @Override
        public String getDescription() {
            return "packages";
        }
    }

    @Test
    void packagesFormNoCycle() {
        slices().assignedFrom(new Packages()).should().beFreeOfCycles().check(ProjectClasses.ALL);
    }
}
