package dev.aerie.ae.posix;

import java.io.IOException;

/** Checks whether native calls are available, without linking and so without a JVM warning. */
public final class Platform {
    private static final String ARCH = System.getProperty("os.arch");

    private Platform() {}

    public static boolean isX86() {
        return ARCH.equals("amd64");
    }

    /** Throws with the reason unless {@link Libc} may be used. */
    public static void requireNativeAccess() throws IOException {
        String system = System.getProperty("os.name");
        if (!system.equals("Linux") || !(isX86() || ARCH.equals("aarch64"))) {
            throw new IOException(
                    "it needs Linux on x86_64 or aarch64, not " + system + " on " + ARCH);
        }
        Module module = Platform.class.getModule();
        if (!module.isNativeAccessEnabled()) {
            throw new IOException(
                    "it needs the JVM option --enable-native-access="
                            + (module.isNamed() ? module.getName() : "ALL-UNNAMED"));
        }
    }
}
