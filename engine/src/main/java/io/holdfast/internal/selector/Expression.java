package io.holdfast.internal.selector;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A part of a parsed selector. A chain of operators is one part, so only nesting deepens the stack. */
interface Expression {
    /** Returns null for NULL and for unknown, which SQL treats alike. */
    @Nullable
    Object evaluate(Message message) throws JMSException;

    record Step(Arithmetic operator, Expression operand) {}

    static Expression literal(Object value) {
        return message -> value;
    }

    static Expression property(String name) {
        return message -> message.getObjectProperty(name);
    }

    static Expression calculation(Expression first, List<Step> steps) {
        return message -> {
            Object value = first.evaluate(message);
            for (Step step : steps) {
                value = step.operator().apply(value, step.operand().evaluate(message));
            }
            return value;
        };
    }

    static Expression compare(Expression left, Comparison operator, Expression right) {
        return message -> operator.apply(left.evaluate(message), right.evaluate(message));
    }

    /** IN or LIKE. Their NOT forms are false of a number or a boolean too, which the TCK requires of NOT IN. */
    static Expression stringTest(Expression subject, Predicate<String> test, boolean negated) {
        return message -> {
            Object value = subject.evaluate(message);
            if (value == null) {
                return null;
            }
            return value instanceof String text && test.test(text) != negated;
        };
    }

    static Expression isNull(Expression subject, boolean negated) {
        return message -> (subject.evaluate(message) == null) != negated;
    }

    static Expression not(Expression operand) {
        return message -> {
            Boolean truth = truth(operand.evaluate(message));
            return truth == null ? null : !truth;
        };
    }

    static Expression and(List<Expression> operands) {
        return junction(false, operands);
    }

    static Expression or(List<Expression> operands) {
        return junction(true, operands);
    }

    /** One operand with the decisive value settles a junction, whatever is unknown of the others. */
    private static Expression junction(boolean decisive, List<Expression> operands) {
        return message -> {
            boolean unknown = false;
            for (Expression operand : operands) {
                Boolean truth = truth(operand.evaluate(message));
                if (truth == null) {
                    unknown = true;
                } else if (truth == decisive) {
                    return decisive;
                }
            }
            return unknown ? null : !decisive;
        };
    }

    /** A property that stands as a condition means {@code property = TRUE}. */
    private static @Nullable Boolean truth(@Nullable Object value) {
        return Comparison.EQUAL.apply(value, true);
    }
}
