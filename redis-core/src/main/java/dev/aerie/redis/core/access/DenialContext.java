package dev.aerie.redis.core.access;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.Invocation;
import java.util.Set;

/** The context of a denied call, as ACL LOG shows it. */
enum DenialContext {
    TOPLEVEL,
    MULTI,
    LUA,
    MODULE;

    /** Returns the context of a call of {@code client}, from the enclosing command. */
    static DenialContext of(Client client, CallContext context) {
        Invocation outer = context.current();
        // Others are served, at the top level, while a script keeps the server busy.
        if (outer == null || (client.connection() != null && client != outer.client())) {
            return client.is(Mode.MULTI) ? MULTI : TOPLEVEL;
        }
        Set<Category> categories = outer.command().categories();
        if (categories.contains(Category.TRANSACTION)) {
            return MULTI;
        }
        return categories.contains(Category.SCRIPTING) ? LUA : MODULE;
    }
}
