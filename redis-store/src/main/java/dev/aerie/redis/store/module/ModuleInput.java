package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;
import org.jspecify.annotations.Nullable;

/**
 * Drives a module's loader over one value or auxiliary record. Requested fields are scanned ahead,
 * so a loader never runs out of input in the middle of a slice, and no slice is ever repeated.
 */
final class ModuleInput implements RdbFieldInput {
    private static final long NOT_STREAMING = -1;

    private final CallbackScope scope;
    private final RdbInput in;
    private final String module;
    private final String typeName;
    private final RdbInput.StringHolder pieceHolder = new RdbInput.StringHolder();

    /** How many unread fields are known to have arrived. They end at {@link #scanPosition}. */
    private int scannedFields;

    private long scanPosition;

    /** How many more fields the current slice may read. */
    private int grantedFields;

    private long streamedLength = NOT_STREAMING;
    private long streamedOffset;
    private boolean needsInput;
    private boolean isLoaded;

    /** The first defect of the input, which must fail the load even if the loader catches it. */
    private @Nullable RdbException inputFailure;

    ModuleInput(CallbackScope scope, RdbInput in, String module, String typeName) {
        this.scope = scope;
        this.in = in;
        this.module = module;
        this.typeName = typeName;
    }

    /** Runs one slice of {@code loader}, as a step of a {@code ValueDecoder}. */
    boolean decodeStep(AuxiliaryData.Loader loader) {
        if (!isLoaded) {
            isLoaded = runLoader(loader);
            in.commit();
            if (!isLoaded && needsInput) {
                throw RdbException.INCOMPLETE;
            }
        }
        if (isLoaded) {
            RdbException.check(
                    streamedLength == NOT_STREAMING,
                    "Module value: a string was read only in part");
            ModuleRdbCodes.checkTag(ModuleRdbCodes.END, in.readLength());
        }
        return isLoaded;
    }

    private boolean runLoader(AuxiliaryData.Loader loader) {
        grantedFields = 0;
        needsInput = false;
        long startPosition = in.position();
        try (var _ = scope.enter()) {
            boolean isComplete = loader.loadSlice(this);
            if (inputFailure != null) {
                throw inputFailure;
            }
            if (!isComplete && !needsInput && in.position() == startPosition) {
                throw new IllegalStateException("The loader has neither read nor requested input");
            }
            return isComplete;
        } catch (OutOfMemoryError e) {
            throw e;
        } catch (Throwable failure) {
            throw inputFailure != null
                    ? inputFailure
                    : new RdbException(
                            "The module '%s' cannot load a '%s'".formatted(module, typeName),
                            failure);
        }
    }

    @Override
    public boolean request(int fieldCount) {
        checkBetweenFields();
        long readPosition = in.position();
        if (scannedFields == 0) {
            scanPosition = readPosition;
        }
        in.seek(scanPosition);
        try {
            while (scannedFields < fieldCount && ModuleRdbCodes.skipField(in, "Module value")) {
                scannedFields++;
                scanPosition = in.position();
            }
        } catch (RdbException e) {
            return handleInputFailure(e);
        } finally {
            in.seek(readPosition);
        }
        grantedFields = Math.max(grantedFields, fieldCount);
        return true;
    }

    @Override
    public long readUnsigned() {
        beginField(ModuleRdbCodes.UNSIGNED);
        return in.readLength();
    }

    @Override
    public float readFloat() {
        beginField(ModuleRdbCodes.FLOAT);
        return Float.intBitsToFloat((int) in.readFixed(Float.BYTES));
    }

    @Override
    public double readDouble() {
        beginField(ModuleRdbCodes.DOUBLE);
        return Double.longBitsToDouble(in.readFixed(Double.BYTES));
    }

    @Override
    public Bytes readString() {
        beginField(ModuleRdbCodes.STRING);
        try {
            return in.readString(new RdbInput.StringHolder());
        } catch (RdbException e) {
            throw recordFailure(e);
        }
    }

    private void beginField(int tag) {
        checkBetweenFields();
        if (grantedFields == 0) {
            throw new IllegalStateException("A field must be requested in the slice that reads it");
        }
        try {
            ModuleRdbCodes.checkTag(tag, in.readLength());
        } catch (RdbException e) {
            throw recordFailure(e);
        }
        countField();
    }

    private void countField() {
        grantedFields = Math.max(grantedFields - 1, 0);
        scannedFields = Math.max(scannedFields - 1, 0);
    }

    @Override
    public boolean readStringInPieces(int pieceBytes, PieceConsumer consumer) {
        scope.checkEntered();
        if (pieceBytes <= 0) {
            throw new IllegalArgumentException("pieceBytes must be positive: " + pieceBytes);
        }
        RdbInput source = in;
        if (streamedLength == NOT_STREAMING) {
            long fieldPosition = in.position();
            try {
                ModuleRdbCodes.checkTag(ModuleRdbCodes.STRING, in.readLength());
                if (in.isAtEncodedString()) { // which must be decoded whole
                    source = new RdbInput(in.readString(new RdbInput.StringHolder()));
                    streamedLength = source.available();
                } else {
                    streamedLength = in.readCount();
                }
            } catch (RdbException e) {
                in.seek(fieldPosition);
                return handleInputFailure(e);
            }
            streamedOffset = 0;
            countField();
        }
        do {
            int length = (int) Math.min(pieceBytes, streamedLength - streamedOffset);
            if (source.available() < length) {
                needsInput = true;
                return false;
            }
            streamedOffset += length;
            consumer.accept(
                    source.readRaw(length, pieceHolder), streamedOffset - length, streamedLength);
        } while (streamedOffset < streamedLength);
        streamedLength = NOT_STREAMING;
        return true;
    }

    private void checkBetweenFields() {
        scope.checkEntered();
        if (streamedLength != NOT_STREAMING) {
            throw new IllegalStateException("readStringInPieces has not returned true yet");
        }
    }

    /** Returns false if more input is needed, and otherwise throws {@code failure}. */
    private boolean handleInputFailure(RdbException failure) {
        if (!failure.equals(RdbException.INCOMPLETE)) {
            throw recordFailure(failure);
        }
        needsInput = true;
        return false;
    }

    private RdbException recordFailure(RdbException failure) {
        if (inputFailure == null) {
            inputFailure = failure;
        }
        return failure;
    }
}
