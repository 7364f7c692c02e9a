package dev.aerie.redis.persistence.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;
import java.util.HashMap;
import java.util.Map;

/** Reads the signature and the auxiliary fields of an RDB file without loading the file. */
public final class RdbHeader {
    /** The length of the signature with its version, such as {@code REDIS0011}. */
    public static final int SIGNATURE_BYTES = 9;

    /** The start of a file that Valkey has compressed as a whole. */
    private static final String COMPRESSED_PREFIX = "VCS";

    private RdbHeader() {}

    /** Consumes the signature and returns its version, or throws {@link RdbException}. */
    static int readVersion(RdbInput in) {
        String signature = in.readRaw(SIGNATURE_BYTES, new RdbInput.StringHolder()).toLatin1();
        if (signature.startsWith(COMPRESSED_PREFIX)) {
            throw RdbException.forUnsupportedData(
                    "The file uses Valkey's whole-file compression (rdbcompression lz4 or zstd)",
                    "Run CONFIG SET rdbcompression yes in Valkey and save again");
        }
        RdbException.check(
                signature.matches("REDIS00[0-7][0-9]|VALKEY(0[89]|[1-9][0-9])[0-9]")
                        && !signature.endsWith("0000"),
                "Wrong signature: this is not an RDB file of a known version");
        return Integer.parseInt(signature.substring("VALKEY".length()));
    }

    /** Returns whether {@code prefix}, the first bytes of a file, starts like an RDB file. */
    public static boolean hasSignature(byte[] prefix) {
        String text = new String(prefix, ISO_8859_1);
        return text.startsWith("REDIS")
                || text.startsWith("VALKEY")
                || text.startsWith(COMPRESSED_PREFIX);
    }

    /** Returns the auxiliary fields that lie completely within {@code prefix}. */
    public static Map<String, String> readAuxFields(byte[] prefix) {
        Map<String, String> fields = new HashMap<>();
        var in = new RdbInput(Bytes.of(prefix));
        var text = new RdbInput.StringHolder();
        try {
            in.readRaw(SIGNATURE_BYTES, text);
            while (in.readByte() == RdbOpcodes.AUX) {
                fields.put(in.readString(text).toLatin1(), in.readString(text).toLatin1());
            }
        } catch (RdbException _) {
            // The prefix ends here. If the file is damaged, loading it reports the cause.
        }
        return fields;
    }
}
