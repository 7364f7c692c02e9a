package dev.aerie.redis.server.embedding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.server.AerieServer;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Loads the server from a class path, on which a shaded jar has one resource of each name. */
class ShadedJarTest {
    @Test
    void withMergedServiceFilesTheServerIsComplete() throws Exception {
        assertThat(evaluateScript(Integer.MAX_VALUE)).isEqualTo("Int[value=7]");
    }

    @Test
    void withOverwrittenServiceFilesTheStartFailsWithTheCause() {
        assertThatThrownBy(() -> evaluateScript(1))
                .cause()
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("META-INF/services", "ServicesResourceTransformer");
    }

    private static String evaluateScript(int maxResourcesPerName) throws Exception {
        var classPath = new ArrayList<URL>();
        for (String entry : System.getProperty("jdk.module.path").split(File.pathSeparator, -1)) {
            classPath.add(new File(entry).toURI().toURL());
        }
        ClassLoader previousLoader = Thread.currentThread().getContextClassLoader();
        try (var loader =
                new URLClassLoader(classPath.toArray(URL[]::new), null) {
                    @Override
                    public Enumeration<URL> findResources(String name) throws IOException {
                        List<URL> all = Collections.list(super.findResources(name));
                        return Collections.enumeration(
                                all.stream().limit(maxResourcesPerName).toList());
                    }
                }) {
            Thread.currentThread().setContextClassLoader(loader);
            Class<?> type = loader.loadClass(AerieServer.class.getName());
            try (var server = (AutoCloseable) type.getMethod("start").invoke(null)) {
                return type.getMethod("invoke", String.class, Object[].class)
                        .invoke(server, "EVAL", new Object[] {"return 7", 0})
                        .toString();
            }
        } finally {
            Thread.currentThread().setContextClassLoader(previousLoader);
        }
    }
}
