package dev.aerie.modules.timeseries.codec;

import dev.aerie.modules.timeseries.rules.RuleLinks;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The series type, in the RDB encoding of RedisTimeSeries.
 *
 * <pre>
 * key | retention | chunk size | flags | last timestamp | last value | samples | duplicate policy |
 * has source | [source key] | ignored time | ignored value | count | labels | count | rules |
 * count | chunks
 * </pre>
 */
public final class SeriesCodec implements BlockCodec {
    public static final Type<BlockValue> TYPE = Type.ofBlocks("TSDB-TYPE", new SeriesCodec());

    static final int FLAG_UNCOMPRESSED = 1;
    static final int FLAG_COMPRESSED = 2;

    private SeriesCodec() {}

    @Override
    public int encodingVersion() {
        return SeriesLoader.LATEST_VERSION;
    }

    @Override
    public RdbSaver createSaver(Blocks series) {
        return new SeriesSaver(series);
    }

    @Override
    public Loader createLoader(int encodingVersion) {
        return new SeriesLoader(encodingVersion);
    }

    @Override
    public void onRename(
            MutableBlocks series,
            Bytes oldKey,
            Bytes newKey,
            Function<Bytes, @Nullable MutableBlocks> openKey) {
        RuleLinks.followRename(series, oldKey, newKey, openKey);
    }

    @Override
    public void onCopy(MutableBlocks copy) {
        RuleLinks.removeAll(copy);
    }
}
