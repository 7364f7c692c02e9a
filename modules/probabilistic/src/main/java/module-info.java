import dev.aerie.modules.probabilistic.ProbabilisticModule;
import dev.aerie.redis.api.CommandModule;
import org.jspecify.annotations.NullMarked;

/** Bloom and cuckoo filters, count-min sketches, top-k and t-digest. */
@NullMarked
module dev.aerie.modules.probabilistic {
    requires dev.aerie.redis.api;

    provides CommandModule with
            ProbabilisticModule;
}
