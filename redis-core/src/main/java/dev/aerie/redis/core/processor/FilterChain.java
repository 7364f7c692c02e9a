package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Invocation;
import java.util.Arrays;

/**
 * The subsystems' filters. While all of them are idle, a batch's self-contained commands skip them.
 */
public final class FilterChain {
    private CommandFilter[] filters = {};
    private boolean skipping;

    public void add(CommandFilter filter) {
        filters = Arrays.copyOf(filters, filters.length + 1);
        filters[filters.length - 1] = filter;
        skipping = false;
    }

    void remove(CommandFilter filter) {
        filters =
                Arrays.stream(filters)
                        .filter(other -> other != filter)
                        .toArray(CommandFilter[]::new);
    }

    void skipIfIdle() {
        skipping = true;
        for (CommandFilter filter : filters) {
            skipping &= filter.isIdle();
        }
    }

    void stopSkipping() {
        skipping = false;
    }

    /** Returns the result of the first filter that does not accept {@code call}, if any. */
    FilterResult check(Invocation call) {
        FilterResult result = FilterResult.ACCEPTED;
        if (!skipping) {
            for (int i = 0; i < filters.length && result == FilterResult.ACCEPTED; i++) {
                result = filters[i].check(call);
            }
        }
        return result;
    }
}
