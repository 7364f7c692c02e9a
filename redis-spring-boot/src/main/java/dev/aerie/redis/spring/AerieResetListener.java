package dev.aerie.redis.spring;

import dev.aerie.redis.junit.internal.ServerBaseline;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.TestExecutionListener;

/**
 * Implements {@link AutoConfigureAerie#resetBeforeEach}. It is listed in {@code spring.factories}.
 */
final class AerieResetListener implements TestExecutionListener {
    @Override
    public void beforeTestMethod(TestContext test) {
        var options =
                TestContextAnnotationUtils.findMergedAnnotation(
                        test.getTestClass(), AutoConfigureAerie.class);
        if (options != null && options.resetBeforeEach()) {
            test.getApplicationContext()
                    .getBean(AerieContextCustomizer.BASELINE_BEAN, ServerBaseline.class)
                    .restore();
        }
    }
}
