package dev.aerie.bench.server;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.server.ServerSpec.Role;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Recognizes the failures of a server that lacks a workload's command, option or setting. */
public final class MissingFeature {
    /** A server without XADD's IDMP options parses them as the entry ID. */
    private static final Pattern ERROR_PATTERN =
            Pattern.compile(
                    "ERR (unknown (sub)?command '[^']*'|syntax error|Invalid stream ID)"
                            + "|Bad directive|Unresolved Configuration");

    private MissingFeature() {}

    /**
     * Returns the server's error text if {@code failure} is due to a missing feature. A candidate
     * must support every workload, so a malformed workload still fails the run.
     */
    public static Optional<String> findError(ServerSpec spec, BenchException failure) {
        return spec.role() == Role.CANDIDATE
                ? Optional.empty()
                : ERROR_PATTERN
                        .matcher(String.valueOf(failure.getMessage()))
                        .results()
                        .map(MatchResult::group)
                        .findFirst();
    }
}
