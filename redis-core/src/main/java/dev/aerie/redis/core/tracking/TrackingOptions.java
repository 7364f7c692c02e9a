package dev.aerie.redis.core.tracking;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.tracking.TrackingClient.Scope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The options of CLIENT TRACKING. */
final class TrackingOptions {
    private static final String MODE_SWITCH_ERROR =
            "You can't switch %s before disabling tracking for this client, and then re-enabling it with a different mode.";
    private static final String PREFIX_OVERLAP_ERROR =
            "Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap.";

    private final List<Bytes> prefixes = new ArrayList<>();
    private long redirectId = TrackingClient.NO_REDIRECT;
    private boolean broadcast;
    private boolean optIn;
    private boolean optOut;
    private boolean noLoop;

    TrackingOptions(Args args, ClientRegistry clients) {
        for (int i = 3; i < args.count(); i++) {
            boolean hasValue = i + 1 < args.count();
            if (hasValue && args.is(i, "REDIRECT")) {
                readRedirect(args, ++i, clients);
            } else if (hasValue && args.is(i, "PREFIX")) {
                prefixes.add(args.arg(++i).copy());
            } else if (args.is(i, "BCAST")) {
                broadcast = true;
            } else if (args.is(i, "OPTIN")) {
                optIn = true;
            } else if (args.is(i, "OPTOUT")) {
                optOut = true;
            } else if (args.is(i, "NOLOOP")) {
                noLoop = true;
            } else {
                throw Errors.syntax();
            }
        }
    }

    private void readRedirect(Args args, int index, ClientRegistry clients) {
        if (redirectId != TrackingClient.NO_REDIRECT) {
            throw Errors.of("A client can only redirect to a single other client");
        }
        redirectId = args.asLong(index);
        if (clients.find(redirectId) == null) {
            throw Errors.of("The client ID you want redirect to does not exist");
        }
    }

    /**
     * Turns tracking on or changes it, unless the options contradict each other or the present
     * ones.
     */
    void apply(ClientTracking tracking, Client client) {
        TrackingClient current = tracking.findTracker(client);
        checkScope(current == null ? null : current.scope);
        checkPrefixes(current == null ? Collections.emptyNavigableSet() : current.prefixes);
        TrackingClient tracker =
                tracking.enable(
                        client, broadcast && prefixes.isEmpty() ? List.of(Bytes.EMPTY) : prefixes);
        tracker.scope =
                broadcast ? Scope.BCAST : optIn ? Scope.OPTIN : optOut ? Scope.OPTOUT : Scope.READS;
        tracker.redirectId = redirectId;
        tracker.redirectBroken = false;
        tracker.skipsOwnWrites = noLoop;
    }

    private void checkScope(@Nullable Scope current) {
        if (!broadcast && !prefixes.isEmpty()) {
            throw Errors.of("PREFIX option requires BCAST mode to be enabled");
        }
        if (current != null && broadcast != (current == Scope.BCAST)) {
            throw Errors.of(MODE_SWITCH_ERROR.formatted("BCAST mode on/off"));
        }
        if (broadcast && (optIn || optOut)) {
            throw Errors.of("OPTIN and OPTOUT are not compatible with BCAST");
        }
        if (optIn && optOut) {
            throw Errors.of("You can't specify both OPTIN mode and OPTOUT mode");
        }
        if ((optIn && current == Scope.OPTOUT) || (optOut && current == Scope.OPTIN)) {
            throw Errors.of(MODE_SWITCH_ERROR.formatted("OPTIN/OPTOUT mode"));
        }
    }

    private void checkPrefixes(NavigableSet<Bytes> existing) {
        var earlier = new TreeSet<Bytes>();
        for (Bytes prefix : prefixes) {
            Bytes other =
                    existing.contains(Bytes.EMPTY) ? Bytes.EMPTY : findOverlap(existing, prefix);
            if (other != null) {
                throw Errors.of(
                        PREFIX_OVERLAP_ERROR.formatted(
                                prefix.toLatin1(), "an existing", other.toLatin1()));
            }
            other = findOverlap(earlier, prefix);
            if (other != null) {
                throw Errors.of(
                        PREFIX_OVERLAP_ERROR.formatted(
                                other.toLatin1(), "another provided", prefix.toLatin1()));
            }
            earlier.add(prefix);
        }
    }

    /** Among prefixes that do not overlap each other, only a neighbour can overlap a new one. */
    private static @Nullable Bytes findOverlap(NavigableSet<Bytes> others, Bytes prefix) {
        Bytes before = others.floor(prefix);
        if (before != null && startsWith(prefix, before)) {
            return before;
        }
        Bytes after = others.ceiling(prefix);
        return after != null && startsWith(after, prefix) ? after : null;
    }

    private static boolean startsWith(Bytes text, Bytes start) {
        return text.length() >= start.length() && text.slice(0, start.length()).equals(start);
    }
}
