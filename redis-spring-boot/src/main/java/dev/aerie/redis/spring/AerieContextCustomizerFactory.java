package dev.aerie.redis.spring;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Finds {@link AutoConfigureAerie} on a test class. It is listed in {@code spring.factories}. */
final class AerieContextCustomizerFactory implements ContextCustomizerFactory {
    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        var annotation =
                TestContextAnnotationUtils.findMergedAnnotation(
                        testClass, AutoConfigureAerie.class);
        return annotation == null ? null : new AerieContextCustomizer(annotation);
    }
}
