package dev.aerie.redis.core.tracking;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.protocol.RespWriter;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The tracking options of one client, and the delivery of its invalidation messages. */
final class TrackingClient {
    /** The keys for which the client receives invalidations. */
    enum Scope {
        /** All that it reads. */
        READS,
        /** Those that it reads just after CLIENT CACHING YES. */
        OPTIN,
        /** Those that it reads, except just after CLIENT CACHING NO. */
        OPTOUT,
        /** All that have one of its prefixes. */
        BCAST
    }

    static final long NO_REDIRECT = 0;

    private static final Bytes INVALIDATE = Bytes.of("invalidate");
    private static final Bytes MESSAGE = Bytes.of("message");
    private static final Bytes CHANNEL = Bytes.of("__redis__:invalidate");

    final Client client;
    final NavigableSet<Bytes> prefixes = new TreeSet<>();
    Scope scope = Scope.READS;
    long redirectId;
    boolean skipsOwnWrites;
    boolean redirectBroken;

    /** Whether CLIENT CACHING has made an exception for the next command or transaction. */
    boolean cachingOverride;

    private final ClientRegistry clients;

    TrackingClient(Client client, ClientRegistry clients) {
        this.client = client;
        this.clients = clients;
    }

    boolean cachesNextRead() {
        return switch (scope) {
            case READS -> true;
            case OPTIN -> cachingOverride;
            case OPTOUT -> !cachingOverride;
            case BCAST -> false;
        };
    }

    /** Whether the client receives invalidations for a write by {@code writer}; see NOLOOP. */
    boolean acceptsWriter(@Nullable Client writer) {
        return !skipsOwnWrites || writer != client;
    }

    /** Whether the client may learn the name {@code key} from a BCAST invalidation. */
    boolean mayReadKey(Bytes key) {
        AclUser user = client.user();
        return user == null || user.mayReadKey(key);
    }

    void invalidate(List<Bytes> keys) {
        RespWriter out = beginInvalidation();
        if (out != null) {
            out.array(keys.size());
            keys.forEach(out::bulk);
        }
    }

    void invalidateAll() {
        RespWriter out = beginInvalidation();
        if (out != null) {
            out.nullValue();
        }
    }

    /** Writes all but the keys. Returns null if no connection can take the message. */
    private @Nullable RespWriter beginInvalidation() {
        Client target = redirectId == NO_REDIRECT ? client : clients.find(redirectId);
        if (target == null) {
            reportBrokenRedirect();
            return null;
        }
        if (target.isResp3()) {
            RespWriter out = target.push();
            out.push(2);
            out.bulk(INVALIDATE);
            return out;
        }
        if (redirectId == NO_REDIRECT || !target.is(Mode.SUBSCRIBER)) {
            return null;
        }
        RespWriter out = target.push();
        out.push(3);
        out.bulk(MESSAGE);
        out.bulk(CHANNEL);
        return out;
    }

    private void reportBrokenRedirect() {
        redirectBroken = true;
        if (client.isResp3()) {
            RespWriter out = client.push();
            out.push(2);
            out.bulk("tracking-redir-broken");
            out.integer(redirectId);
        }
    }
}
