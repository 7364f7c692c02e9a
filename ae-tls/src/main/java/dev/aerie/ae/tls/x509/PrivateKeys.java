package dev.aerie.ae.tls.x509;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** Reads private keys in the forms that openssl writes. The JDK itself takes only PKCS#8. */
public final class PrivateKeys {
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_ZERO = {0x02, 1, 0};
    private static final int LONG_LENGTH = 0x80;
    private static final int SALT_BYTES = 8;
    private static final Pattern AES_HEADER =
            Pattern.compile("AES-(128|192|256)-CBC,(\\p{XDigit}{32})");
    private static final String USE_AES =
            "its encryption is not supported; re-encrypt it with 'openssl pkey -aes256'";

    private PrivateKeys() {}

    /** The file's first private key, which must belong to the public one. */
    public static PrivateKey read(Path file, String password, PublicKey publicKey)
            throws IOException, GeneralSecurityException {
        PemFile.Block block =
                PemFile.readBlocks(file).stream()
                        .filter(each -> each.label().endsWith("PRIVATE KEY"))
                        .findFirst()
                        .orElseThrow(() -> new KeyException("it holds no private key in PEM form"));
        String encryption = block.header("DEK-Info");
        boolean encrypted = encryption != null || block.label().startsWith("ENCRYPTED");
        if (encrypted && password.isEmpty()) {
            throw new KeyException("it is encrypted, and no password is set for it");
        }
        try {
            byte[] content =
                    encryption == null
                            ? block.content()
                            : decryptTraditional(block.content(), encryption, password);
            PKCS8EncodedKeySpec spec =
                    switch (block.label()) {
                        case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(content);
                        case "ENCRYPTED PRIVATE KEY" -> decryptPkcs8(content, password);
                        case "RSA PRIVATE KEY", "EC PRIVATE KEY" -> toPkcs8(content, publicKey);
                        default ->
                                throw new KeyException(
                                        "its " + block.label() + " is not supported");
                    };
            PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm()).generatePrivate(spec);
            if (signsFor(key, publicKey)) {
                return key;
            }
        } catch (InvalidKeySpecException | BadPaddingException | SignatureException e) {
            throw new KeyException(mismatch(encrypted), e);
        }
        throw new KeyException(mismatch(false));
    }

    private static String mismatch(boolean encrypted) {
        return (encrypted ? "the password is wrong, or " : "") + "it is not the certificate's key";
    }

    private static boolean signsFor(PrivateKey key, PublicKey publicKey)
            throws GeneralSecurityException {
        var signature =
                Signature.getInstance(
                        switch (publicKey.getAlgorithm()) {
                            case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
                            case "EC" -> "SHA256withECDSA";
                            default -> publicKey.getAlgorithm();
                        });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(publicKey);
        return signature.verify(signed);
    }

    private static PKCS8EncodedKeySpec decryptPkcs8(byte[] content, String password)
            throws GeneralSecurityException {
        try {
            var info = new EncryptedPrivateKeyInfo(content);
            var cipher = Cipher.getInstance(info.getAlgName());
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    SecretKeyFactory.getInstance(info.getAlgName())
                            .generateSecret(new PBEKeySpec(password.toCharArray())),
                    info.getAlgParameters());
            return info.getKeySpec(cipher);
        } catch (IOException | NoSuchAlgorithmException e) {
            throw new KeyException(USE_AES, e);
        }
    }

    /** The key is a chain of MD5 hashes of the password and the start of the IV, as pem(3) says. */
    private static byte[] decryptTraditional(byte[] content, String encryption, String password)
            throws GeneralSecurityException {
        Matcher header = AES_HEADER.matcher(encryption);
        if (!header.matches()) {
            throw new KeyException(USE_AES);
        }
        int keyBytes = Integer.parseInt(header.group(1)) / Byte.SIZE;
        byte[] iv = HexFormat.of().parseHex(header.group(2));
        var md5 = MessageDigest.getInstance("MD5");
        var key = new ByteArrayOutputStream();
        while (key.size() < keyBytes) {
            md5.update(key.toByteArray()); // the one hash before, since no key needs more than two
            md5.update(password.getBytes(UTF_8));
            md5.update(iv, 0, SALT_BYTES);
            key.writeBytes(md5.digest());
        }
        var cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
        cipher.init(
                Cipher.DECRYPT_MODE,
                new SecretKeySpec(key.toByteArray(), 0, keyBytes, "AES"),
                new IvParameterSpec(iv));
        return cipher.doFinal(content);
    }

    /** PKCS#8 is a PKCS#1 or SEC1 key after an algorithm's name, with which a public key begins. */
    private static PKCS8EncodedKeySpec toPkcs8(byte[] key, PublicKey publicKey) {
        var encoded = ByteBuffer.wrap(publicKey.getEncoded());
        readHeader(encoded);
        int start = encoded.position();
        int length = readHeader(encoded);
        var parts = new ByteArrayOutputStream();
        parts.writeBytes(VERSION_ZERO);
        parts.write(encoded.array(), start, encoded.position() + length - start);
        parts.writeBytes(element(OCTET_STRING, key));
        return new PKCS8EncodedKeySpec(element(SEQUENCE, parts.toByteArray()));
    }

    /** Passes a DER element's tag and length, and returns the length. */
    private static int readHeader(ByteBuffer der) {
        der.get();
        int first = Byte.toUnsignedInt(der.get());
        int length = first < LONG_LENGTH ? first : 0;
        for (int i = LONG_LENGTH; i < first; i++) {
            length = (length << Byte.SIZE) | Byte.toUnsignedInt(der.get());
        }
        return length;
    }

    private static byte[] element(int tag, byte[] content) {
        var der = new ByteArrayOutputStream();
        der.write(tag);
        int lengthBytes =
                Math.ceilDiv(
                        Integer.SIZE - Integer.numberOfLeadingZeros(content.length | 1), Byte.SIZE);
        if (content.length >= LONG_LENGTH) {
            der.write(LONG_LENGTH + lengthBytes);
        }
        for (int i = lengthBytes - 1; i >= 0; i--) {
            der.write(content.length >>> (i * Byte.SIZE));
        }
        der.writeBytes(content);
        return der.toByteArray();
    }
}
