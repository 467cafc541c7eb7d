package io.holdfast.spring;

import org.springframework.context.ApplicationContext;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** Asks the health indicator, whose types differ between versions of Spring Boot. */
final class Actuator {
    private Actuator() {}

    static String healthOf(ApplicationContext context) {
        return new SpelExpressionParser()
                .parseExpression("health().status.code")
                .getValue(context.getBean("holdfastHealthIndicator"), String.class);
    }
}
