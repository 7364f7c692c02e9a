package dev.aerie.redis.store.module;

import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes one module value or auxiliary record in slices. The saver runs once for all RDB targets,
 * and the rewriter once for all command targets. Without a rewriter, those get the saved fields as
 * a RESTORE payload.
 */
final class ModuleRecordSnapshot implements ValueSnapshot {
    private final CallbackScope scope;
    private final String module;
    private final String typeName;
    private final ValuePart header;
    private final Supplier<@Nullable RdbSaver> saverFactory;
    private final Supplier<@Nullable AofRewriter> rewriterFactory;
    private final Runnable onComplete;
    private @Nullable ModuleOutput out;

    // Each is null once it has finished.
    private @Nullable RdbSaver saver;
    private @Nullable AofRewriter rewriter;

    ModuleRecordSnapshot(
            CallbackScope scope,
            String module,
            String typeName,
            ValuePart header,
            Supplier<@Nullable RdbSaver> saverFactory,
            Supplier<@Nullable AofRewriter> rewriterFactory,
            Runnable onComplete) {
        this.scope = scope;
        this.module = module;
        this.typeName = typeName;
        this.header = header;
        this.saverFactory = saverFactory;
        this.rewriterFactory = rewriterFactory;
        this.onComplete = onComplete;
    }

    static IllegalStateException wrapFailure(String module, String typeName, Throwable failure) {
        return new IllegalStateException(
                "the module '%s' failed to save a '%s': %s".formatted(module, typeName, failure),
                failure);
    }

    @Override
    public boolean writeSlice(ValueSink sink) {
        boolean isLast = true;
        try (var _ = scope.enter()) {
            // A cancelled snapshot has no targets.
            isLast = (!sink.hasRdbTarget() && !sink.hasCommandTarget()) || runCodec(sink);
        } catch (Throwable failure) {
            if (out != null) {
                out.rethrowSinkFailure();
            }
            throw wrapFailure(module, typeName, failure);
        } finally {
            if (isLast) {
                onComplete.run();
            }
        }
        if (isLast) {
            sink.end();
        }
        return isLast;
    }

    private boolean runCodec(ValueSink sink) {
        ModuleOutput output = out != null ? out : startCodec(sink);
        output.beginSlice();
        if (saver != null) {
            if (saver.saveSlice(output)) {
                output.endFields();
                saver = null;
            }
        } else if (rewriter != null && rewriter.rewriteSlice(output)) {
            rewriter = null;
        }
        output.rethrowSinkFailure(); // the module may have caught it
        return saver == null && rewriter == null;
    }

    private ModuleOutput startCodec(ValueSink sink) {
        rewriter = sink.hasCommandTarget() ? rewriterFactory.get() : null;
        saver = sink.hasRdbTarget() || rewriter == null ? saverFactory.get() : null;
        var output = new ModuleOutput(scope, sink, rewriter == null);
        out = output;
        if (saver != null) {
            output.writeRdbPart(header);
        }
        return output;
    }
}
