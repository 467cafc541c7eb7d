package io.holdfast.internal.selector;

import io.holdfast.internal.selector.Expression.Step;
import io.holdfast.internal.selector.Token.Kind;
import jakarta.jms.InvalidSelectorException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Recursive descent over the grammar in docs/reference/api.md, checking types and limits on the way. */
final class Parser {
    static final int MAX_LENGTH = 65_536;
    static final int MAX_NESTING = 100;
    static final int MAX_PATTERN_LENGTH = 1_024;
    static final int MAX_SCANNING_PATTERNS = 512;

    private static final Map<Kind, Arithmetic> ADDITIVE =
            Map.of(Kind.PLUS, Arithmetic.ADD, Kind.MINUS, Arithmetic.SUBTRACT);
    private static final Map<Kind, Arithmetic> MULTIPLICATIVE =
            Map.of(Kind.TIMES, Arithmetic.MULTIPLY, Kind.DIVIDE, Arithmetic.DIVIDE);

    private record Term(Expression expression, Type type, int index) {}

    private interface Rule {
        Term parse() throws InvalidSelectorException;
    }

    private final String text;
    private final Lexer lexer;
    private Token token;
    private int nesting;
    private int scanningPatterns;

    private Parser(String text) throws InvalidSelectorException {
        this.text = text;
        this.lexer = new Lexer(text);
        this.token = lexer.next();
    }

    static Expression parse(String text) throws InvalidSelectorException {
        if (text.length() > MAX_LENGTH) {
            String cause = "it has %s characters, over the limit of %s".formatted(text.length(), MAX_LENGTH);
            throw Refusals.at(text, MAX_LENGTH, cause);
        }
        var parser = new Parser(text);
        Term whole = parser.or();
        parser.expect(Kind.END, "AND, OR or the end of the selector");
        return parser.as(Type.CONDITION, whole);
    }

    private Term or() throws InvalidSelectorException {
        return junction(Kind.OR, this::and);
    }

    private Term and() throws InvalidSelectorException {
        return junction(Kind.AND, this::not);
    }

    private Term junction(Kind keyword, Rule operand) throws InvalidSelectorException {
        Term first = operand.parse();
        if (token.kind() != keyword) {
            return first;
        }
        List<Expression> operands = new ArrayList<>();
        operands.add(as(Type.CONDITION, first));
        while (accept(keyword)) {
            operands.add(as(Type.CONDITION, operand.parse()));
        }
        Expression junction = keyword == Kind.OR ? Expression.or(operands) : Expression.and(operands);
        return new Term(junction, Type.CONDITION, first.index());
    }

    private Term not() throws InvalidSelectorException {
        int index = token.index();
        if (accept(Kind.NOT)) {
            return new Term(Expression.not(as(Type.CONDITION, nested(index, this::not))), Type.CONDITION, index);
        }
        Term subject = sum();
        return switch (token.kind()) {
            case COMPARISON -> new Term(comparison(subject), Type.CONDITION, index);
            case IS -> new Term(isNull(subject), Type.CONDITION, index);
            case NOT, BETWEEN, IN, LIKE -> new Term(negatable(subject), Type.CONDITION, index);
            default -> subject;
        };
    }

    private Expression comparison(Term left) throws InvalidSelectorException {
        Token symbol = advance();
        Comparison operator = Comparison.of(symbol.text());
        Term right = sum();
        if (operator.needsNumbers()) {
            return Expression.compare(as(Type.NUMBER, left), operator, as(Type.NUMBER, right));
        }
        if (!left.type().mayBe(right.type())) {
            throw refusal(symbol.index(), left.type() + " cannot be compared with " + right.type());
        }
        return Expression.compare(left.expression(), operator, right.expression());
    }

    private Expression isNull(Term subject) throws InvalidSelectorException {
        advance();
        boolean negated = accept(Kind.NOT);
        expect(Kind.NULL, "NULL");
        return Expression.isNull(subject.expression(), negated);
    }

    private Expression negatable(Term subject) throws InvalidSelectorException {
        boolean negated = accept(Kind.NOT);
        if (accept(Kind.BETWEEN)) {
            return between(as(Type.NUMBER, subject), negated);
        }
        if (accept(Kind.IN)) {
            return Expression.stringTest(as(Type.STRING, subject), strings()::contains, negated);
        }
        expect(Kind.LIKE, "BETWEEN, IN or LIKE");
        return Expression.stringTest(as(Type.STRING, subject), pattern()::matches, negated);
    }

    // The subject is evaluated twice. That cannot compound, since a number never holds a condition.
    private Expression between(Expression subject, boolean negated) throws InvalidSelectorException {
        Expression low = as(Type.NUMBER, sum());
        expect(Kind.AND, "AND");
        Expression high = as(Type.NUMBER, sum());
        return negated
                ? Expression.or(List.of(
                        Expression.compare(subject, Comparison.LESS, low),
                        Expression.compare(subject, Comparison.GREATER, high)))
                : Expression.and(List.of(
                        Expression.compare(subject, Comparison.GREATER_OR_EQUAL, low),
                        Expression.compare(subject, Comparison.LESS_OR_EQUAL, high)));
    }

    private Set<String> strings() throws InvalidSelectorException {
        expect(Kind.OPEN, "'('");
        Set<String> strings = new HashSet<>();
        do {
            strings.add(expect(Kind.STRING, "a string in single quotes").text());
        } while (accept(Kind.COMMA));
        expect(Kind.CLOSE, "',' or ')'");
        return strings;
    }

    private LikePattern pattern() throws InvalidSelectorException {
        Token literal = expect(Kind.STRING, "a pattern in single quotes");
        int length = codePoints(literal);
        if (length > MAX_PATTERN_LENGTH) {
            throw refusal(
                    literal.index(),
                    "the pattern has %s characters, over the limit of %s".formatted(length, MAX_PATTERN_LENGTH));
        }
        var pattern = new LikePattern(literal.text(), accept(Kind.ESCAPE) ? escape() : LikePattern.NO_ESCAPE);
        if (pattern.scans() && ++scanningPatterns > MAX_SCANNING_PATTERNS) {
            throw refusal(
                    literal.index(),
                    "the patterns with text between two '%' are over the limit of " + MAX_SCANNING_PATTERNS);
        }
        return pattern;
    }

    private int escape() throws InvalidSelectorException {
        Token literal = expect(Kind.STRING, "an escape character in single quotes");
        if (codePoints(literal) != 1) {
            throw refusal(literal.index(), "ESCAPE takes exactly one character");
        }
        return literal.text().codePointAt(0);
    }

    private Term sum() throws InvalidSelectorException {
        return calculation(ADDITIVE, this::product);
    }

    private Term product() throws InvalidSelectorException {
        return calculation(MULTIPLICATIVE, this::signed);
    }

    private Term calculation(Map<Kind, Arithmetic> operators, Rule operand) throws InvalidSelectorException {
        Term first = operand.parse();
        List<Step> steps = new ArrayList<>();
        for (Arithmetic next = operators.get(token.kind()); next != null; next = operators.get(token.kind())) {
            advance();
            steps.add(new Step(next, as(Type.NUMBER, operand.parse())));
        }
        return steps.isEmpty()
                ? first
                : new Term(
                        Expression.calculation(as(Type.NUMBER, first), List.copyOf(steps)), Type.NUMBER, first.index());
    }

    private Term signed() throws InvalidSelectorException {
        if (!ADDITIVE.containsKey(token.kind())) {
            return primary();
        }
        Token sign = advance();
        boolean negative = sign.kind() == Kind.MINUS;
        if (token.kind() == Kind.NUMBER) {
            return number(sign.index(), negative);
        }
        // Multiplying by the int 1 or -1 promotes, wraps and signs a zero just as Java's unary operators do.
        Expression operand = as(Type.NUMBER, nested(sign.index(), this::signed));
        var step = new Step(Arithmetic.MULTIPLY, Expression.literal(negative ? -1 : 1));
        return new Term(Expression.calculation(operand, List.of(step)), Type.NUMBER, sign.index());
    }

    private Term primary() throws InvalidSelectorException {
        int index = token.index();
        return switch (token.kind()) {
            case IDENTIFIER -> identifier(advance());
            case NUMBER -> number(index, false);
            case STRING -> new Term(Expression.literal(advance().text()), Type.STRING, index);
            case TRUE, FALSE -> new Term(Expression.literal(advance().kind() == Kind.TRUE), Type.CONDITION, index);
            case OPEN -> bracketed();
            case NULL -> throw refusal(index, "NULL is not a value; write IS NULL or IS NOT NULL");
            default -> throw refusal(index, "expected an identifier, a literal or '('");
        };
    }

    private Term bracketed() throws InvalidSelectorException {
        int index = advance().index();
        Term inner = nested(index, this::or);
        expect(Kind.CLOSE, "')'");
        return new Term(inner.expression(), inner.type(), index);
    }

    private Term identifier(Token name) throws InvalidSelectorException {
        if (Header.isExcluded(name.text())) {
            throw refusal(
                    name.index(),
                    "of the header fields, a selector may name only JMSDeliveryMode, JMSPriority, JMSMessageID,"
                            + " JMSTimestamp, JMSCorrelationID and JMSType");
        }
        Header header = Header.named(name.text());
        return header == null
                ? new Term(Expression.property(name.text()), Type.ANY, name.index())
                : new Term(header.value(), header.type(), name.index());
    }

    private Term number(int index, boolean negative) throws InvalidSelectorException {
        Number value = Numerals.value(advance().text(), negative, cause -> refusal(index, cause));
        return new Term(Expression.literal(value), Type.NUMBER, index);
    }

    private Term nested(int index, Rule rule) throws InvalidSelectorException {
        if (++nesting > MAX_NESTING) {
            throw refusal(index, "brackets, NOT and signs nest deeper than the limit of " + MAX_NESTING);
        }
        Term term = rule.parse();
        nesting--;
        return term;
    }

    private Expression as(Type wanted, Term term) throws InvalidSelectorException {
        if (!term.type().mayBe(wanted)) {
            throw refusal(term.index(), "expected %s, but this is %s".formatted(wanted, term.type()));
        }
        return term.expression();
    }

    private Token expect(Kind kind, String phrase) throws InvalidSelectorException {
        if (token.kind() != kind) {
            throw refusal(token.index(), "expected " + phrase);
        }
        return advance();
    }

    private boolean accept(Kind kind) throws InvalidSelectorException {
        if (token.kind() != kind) {
            return false;
        }
        advance();
        return true;
    }

    private Token advance() throws InvalidSelectorException {
        Token taken = token;
        token = lexer.next();
        return taken;
    }

    private InvalidSelectorException refusal(int index, String cause) {
        return Refusals.at(text, index, cause);
    }

    private static int codePoints(Token literal) {
        return literal.text().codePointCount(0, literal.text().length());
    }
}
