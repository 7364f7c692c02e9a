package dev.aerie.bench.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class NameFilterTest {
    private static final List<String> NAMES =
            List.of("strings/get-1", "strings/get-16", "strings/set-16", "types/set-small");

    @Test
    void selectsByGroupNameOrGlobInDeclarationOrder() {
        assertThat(selectNames()).isEqualTo(NAMES);
        assertThat(selectNames("Types", "get-1"))
                .containsExactly("strings/get-1", "types/set-small");
        assertThat(selectNames("set-*")).containsExactly("strings/set-16", "types/set-small");
        assertThat(selectNames("strings/*-16", "get-16"))
                .containsExactly("strings/get-16", "strings/set-16");
    }

    @Test
    void unmatchedOrInvalidGlobIsRejected() {
        assertThatThrownBy(() -> selectNames("strings", "got")).hasMessageContaining("'got'");
        assertThatThrownBy(() -> selectNames("get["))
                .hasMessageStartingWith("'get[' is not a valid glob");
    }

    private static List<String> selectNames(String... globs) {
        return NameFilter.selectMatching(NAMES, name -> name, List.of(globs));
    }
}
