package dev.aerie.redis.core.tracking;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientSubcommands;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.tracking.TrackingClient.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The subcommands of CLIENT that control client-side caching. */
final class TrackingCommands {
    private final ClientRegistry clients;
    private final ClientTracking tracking;

    private TrackingCommands(ClientRegistry clients, ClientTracking tracking) {
        this.clients = clients;
        this.tracking = tracking;
    }

    static void register(CommandTable table, ClientRegistry clients, ClientTracking tracking) {
        var commands = new TrackingCommands(clients, tracking);
        table.add(
                ClientSubcommands.declare("tracking", -3, "6.0.0")
                        .summary(
                                "Enables or disables invalidation messages for client-side caching.")
                        .syntax(
                                "(ON|OFF) [REDIRECT client-id:integer] [(PREFIX prefix)...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]")
                        .handler(commands::setTracking),
                ClientSubcommands.declare("caching", 3, "6.0.0")
                        .summary(
                                "Sets whether the keys of the next command are tracked, in OPTIN or OPTOUT mode.")
                        .syntax("(YES|NO)")
                        .handler(commands::setCaching),
                ClientSubcommands.declare("getredir", 2, "6.0.0")
                        .summary(
                                "Returns the ID of the client to which invalidations are redirected.")
                        .handler((call, _, reply) ->
                                reply.integer(tracking.getRedirectId(Client.of(call)))),
                ClientSubcommands.declare("trackinginfo", 2, "6.2.0")
                        .summary(
                                "Returns the tracking flags, redirection and prefixes of the connection.")
                        .handler(commands::writeTrackingInfo));
    }

    private void setTracking(Call call, Db db, Reply reply) {
        var options = new TrackingOptions(call, clients);
        if (call.is(2, "ON")) {
            options.apply(tracking, Client.of(call));
        } else if (call.is(2, "OFF")) {
            tracking.disable(Client.of(call));
        } else {
            throw Errors.syntax();
        }
        reply.ok();
    }

    private void setCaching(Call call, Db db, Reply reply) {
        TrackingClient tracker = tracking.findTracker(Client.of(call));
        if (tracker == null) {
            throw Errors.of(
                    "CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled");
        }
        boolean yes = call.is(2, "YES");
        if (!yes && !call.is(2, "NO")) {
            throw Errors.syntax();
        }
        Scope requiredScope = yes ? Scope.OPTIN : Scope.OPTOUT;
        if (tracker.scope != requiredScope) {
            throw Errors.of(
                    "CLIENT CACHING %s is only valid when tracking is enabled in %s mode."
                            .formatted(yes ? "YES" : "NO", requiredScope));
        }
        tracker.cachingOverride = true;
        reply.ok();
    }

    private void writeTrackingInfo(Call call, Db db, Reply reply) {
        Client client = Client.of(call);
        TrackingClient tracker = tracking.findTracker(client);
        List<String> flags = tracker == null ? List.of("off") : getFlags(tracker);
        Set<Bytes> prefixes = tracker == null ? Set.of() : tracker.prefixes;
        reply.map(3);
        reply.bulk("flags");
        reply.set(flags.size());
        flags.forEach(reply::bulk);
        reply.bulk("redirect");
        reply.integer(tracking.getRedirectId(client));
        reply.bulk("prefixes");
        reply.array(prefixes.size());
        prefixes.forEach(reply::bulk);
    }

    private static List<String> getFlags(TrackingClient tracker) {
        var flags = new ArrayList<>(List.of("on"));
        flags.addAll(
                switch (tracker.scope) {
                    case READS -> List.of();
                    case BCAST -> List.of("bcast");
                    case OPTIN ->
                            tracker.cachingOverride
                                    ? List.of("optin", "caching-yes")
                                    : List.of("optin");
                    case OPTOUT ->
                            tracker.cachingOverride
                                    ? List.of("optout", "caching-no")
                                    : List.of("optout");
                });
        if (tracker.skipsOwnWrites) {
            flags.add("noloop");
        }
        if (tracker.redirectBroken) {
            flags.add("broken_redirect");
        }
        return flags;
    }
}
