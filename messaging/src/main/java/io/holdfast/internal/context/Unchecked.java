package io.holdfast.internal.context;

import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageNotWriteableRuntimeException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.TransactionInProgressRuntimeException;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the classic API's checked exceptions into their unchecked equivalents. */
public final class Unchecked {
    @FunctionalInterface
    public interface Call<T> {
        T call() throws JMSException;
    }

    @FunctionalInterface
    public interface Action {
        void run() throws JMSException;
    }

    private interface Translation {
        JMSRuntimeException of(@Nullable String message, @Nullable String code, Throwable cause);
    }

    private static final Map<Class<?>, Translation> TRANSLATIONS = Map.of(
            jakarta.jms.IllegalStateException.class,
            IllegalStateRuntimeException::new,
            InvalidClientIDException.class,
            InvalidClientIDRuntimeException::new,
            InvalidDestinationException.class,
            InvalidDestinationRuntimeException::new,
            InvalidSelectorException.class,
            InvalidSelectorRuntimeException::new,
            JMSSecurityException.class,
            JMSSecurityRuntimeException::new,
            MessageFormatException.class,
            MessageFormatRuntimeException::new,
            MessageNotWriteableException.class,
            MessageNotWriteableRuntimeException::new,
            ResourceAllocationException.class,
            ResourceAllocationRuntimeException::new,
            TransactionInProgressException.class,
            TransactionInProgressRuntimeException::new,
            TransactionRolledBackException.class,
            TransactionRolledBackRuntimeException::new);

    private Unchecked() {}

    /** Keeps the message and the error code, and makes the original exception the cause. */
    public static JMSRuntimeException translate(JMSException e) {
        Translation translation = TRANSLATIONS.entrySet().stream()
                .filter(known -> known.getKey().isInstance(e))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(JMSRuntimeException::new);
        return translation.of(e.getMessage(), e.getErrorCode(), e);
    }

    public static <T> T call(Call<T> call) {
        try {
            return call.call();
        } catch (JMSException e) {
            throw translate(e);
        }
    }

    public static void run(Action action) {
        try {
            action.run();
        } catch (JMSException e) {
            throw translate(e);
        }
    }

    /** Cleans up after a failure without hiding it. */
    static void closeAfter(RuntimeException failure, AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            failure.addSuppressed(e);
        }
    }
}
