package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;
import dev.aerie.redis.store.spi.Dataset;
import org.jspecify.annotations.Nullable;

/** The decoder of all hashes of one load. It creates its parts on demand, to keep RESTORE cheap. */
final class HashLoader implements ValueDecoder {
    private final HashType valueType;
    private @Nullable HashDecoder plainDecoder;
    private @Nullable TemplateDecoder templateDecoder;
    private @Nullable LoadTimeConverter converter;
    private boolean isTemplate;

    HashLoader(HashType valueType) {
        this.valueType = valueType;
    }

    @Override
    public Type<?> beginValue(int rdbType, RdbFlavour flavour, RdbInput in) {
        isTemplate = HashRdbTypes.isTemplate(rdbType);
        if (isTemplate) {
            getTemplateDecoder().beginValue(rdbType);
            return Type.HASH;
        }
        return getPlainDecoder().beginValue(rdbType, flavour, in);
    }

    @Override
    public boolean decodeStep(RdbInput in, Value value) {
        var hash = (HashView) value;
        if (isTemplate) {
            return getTemplateDecoder().decodeStep(in, hash);
        }
        boolean isComplete = getPlainDecoder().decodeStep(in, hash);
        if (isComplete && shouldConvert(hash)) {
            if (converter == null) {
                converter = new LoadTimeConverter(valueType);
            }
            converter.offer(hash);
        }
        return isComplete;
    }

    /** RESTORE, which decodes into a scratch value, and a file with templates are loaded as is. */
    private boolean shouldConvert(HashView hash) {
        return valueType.templates.settings.onLoad.contains(hash.size())
                && !hash.handle().isScratch()
                && (templateDecoder == null || !templateDecoder.hasReadTemplates());
    }

    @Override
    public RecordDecoder beginRecord(int opcode, RdbInput in, Dataset dataset) {
        return getTemplateDecoder().beginTemplate(in);
    }

    @Override
    public void endLoad() {
        if (templateDecoder != null) {
            templateDecoder.close();
        }
    }

    private HashDecoder getPlainDecoder() {
        if (plainDecoder == null) {
            plainDecoder = new HashDecoder();
        }
        return plainDecoder;
    }

    private TemplateDecoder getTemplateDecoder() {
        if (templateDecoder == null) {
            templateDecoder = new TemplateDecoder(valueType);
        }
        return templateDecoder;
    }
}
