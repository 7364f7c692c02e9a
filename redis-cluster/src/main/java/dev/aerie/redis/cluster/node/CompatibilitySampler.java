package dev.aerie.redis.cluster.node;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.processor.CallCheck;
import dev.aerie.redis.core.processor.CommandAdmission;
import dev.aerie.redis.core.processor.CommandRouter;
import dev.aerie.redis.core.runtime.ClusterMode;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.store.Store;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@code cluster-compatibility-sample-ratio}: on a standalone server, counts the sampled
 * commands, transactions and scripts that a cluster would reject with CROSSSLOT. It rejects
 * nothing, and is the server's router only while the ratio is above 0.
 */
public final class CompatibilitySampler implements CommandRouter {
    private final RequestSlotInfo request;
    private final SplittableRandom random = new SplittableRandom();
    private final Setting<Integer> samplePercent;

    public CompatibilitySampler(Store store, Transactions transactions, Settings settings) {
        request = new RequestSlotInfo(store, transactions);
        samplePercent =
                Setting.ofInt("cluster-compatibility-sample-ratio", 0, 0, 100)
                        .summary(
                                "The percentage of commands that a standalone server checks for keys in several slots, for INFO's cluster_incompatible_ops.")
                        .declareIn(settings);
    }

    public void register(
            CommandAdmission admission,
            ClusterMode mode,
            Counter incompatibleOps,
            InfoRegistry info) {
        if (!mode.isEnabled()) {
            samplePercent.follow(percent -> admission.setRouter(percent > 0 ? this : null));
            info.onReset(incompatibleOps::reset);
            info.section(
                    "stats",
                    fields -> {
                        if (samplePercent.get() > 0) {
                            fields.add("cluster_incompatible_ops", incompatibleOps.get());
                        }
                    });
        }
    }

    @Override
    public @Nullable String findError(Invocation call) {
        if (!call.isRetry() && isSampled()) {
            request.collect(call, false);
            if (request.crossesSlots) {
                call.countClusterIncompatibility();
            }
        }
        return null;
    }

    @Override
    public CallCheck createScriptCheck(Invocation script, boolean mayCrossSlots) {
        request.collect(script, false);
        // A script whose declared keys are in several slots has been counted as a command.
        return !request.crossesSlots && isSampled()
                ? new ScriptCheck(request.slot, mayCrossSlots)
                : _ -> null;
    }

    private boolean isSampled() {
        return random.nextInt(100) < samplePercent.get();
    }

    /** Counts one run of a script at most once. */
    private final class ScriptCheck implements CallCheck {
        private final boolean mayCrossSlots;
        private int scriptSlot;
        private boolean counted;

        ScriptCheck(int declaredSlot, boolean mayCrossSlots) {
            this.scriptSlot = declaredSlot;
            this.mayCrossSlots = mayCrossSlots;
        }

        @Override
        public @Nullable String findError(Invocation call) {
            request.collect(call, false);
            if (scriptSlot == RequestSlotInfo.NO_SLOT) {
                scriptSlot = request.slot;
            }
            boolean leavesSlot =
                    request.slot != RequestSlotInfo.NO_SLOT && request.slot != scriptSlot;
            if (!counted && (request.crossesSlots || (leavesSlot && !mayCrossSlots))) {
                counted = true;
                call.countClusterIncompatibility();
            }
            return null;
        }
    }
}
