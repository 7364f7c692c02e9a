package dev.aerie.bench.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.server.ServerSpec.Role;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MissingFeatureTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    unexpected reply: -ERR unknown command 'ARSET', with args | ERR unknown command 'ARSET'
                    unexpected reply: -ERR unknown subcommand 'X'. Try HELP.  | ERR unknown subcommand 'X'
                    unexpected reply: -ERR syntax error                       | ERR syntax error
                    unexpected reply: -ERR Invalid stream ID specified        | ERR Invalid stream ID
                    the server did not start: Bad directive or wrong number   | Bad directive
                    the server did not start: Unresolved Configuration(s)     | Unresolved Configuration
                    """)
    void missingFeatureSkipsPeerAndBaselineButNotCandidate(String message, String expected) {
        assertThat(findError(Role.PEER, message)).contains(expected);
        assertThat(findError(Role.BASELINE, message)).contains(expected);
        assertThat(findError(Role.CANDIDATE, message)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "the server closed a connection",
                "the server did not start: bind: Address already in use",
                "unexpected reply: -OOM command not allowed",
                "unexpected reply: -ERR no such key",
                "3 unexpected misses in 16 replies"
            })
    void otherFailuresDoNotSkipPeer(String message) {
        assertThat(findError(Role.PEER, message)).isEmpty();
    }

    private static Optional<String> findError(Role role, String message) {
        return MissingFeature.findError(
                new ServerSpec("server", role, List.of(), Path.of("")),
                new BenchException(message));
    }
}
