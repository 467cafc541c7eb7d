package io.holdfast.spec;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.TestStores;
import jakarta.jms.JMSException;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps one node running for a class, so that its tests can make and close factories at no cost. */
public final class SharedNode implements BeforeAllCallback, AfterAllCallback {
    private static final Map<String, String> STORE = TestStores.empty();

    private HoldfastConnectionFactory holder;

    /** The settings are pairs of key and value. */
    public static HoldfastConnectionFactory newFactory(String... settings) {
        Properties properties = new Properties();
        properties.putAll(STORE);
        properties.setProperty("nodeName", "conformance");
        for (int i = 0; i < settings.length; i += 2) {
            properties.setProperty(settings[i], settings[i + 1]);
        }
        return new HoldfastConnectionFactory(properties);
    }

    @Override
    public void beforeAll(ExtensionContext context) throws JMSException {
        holder = newFactory();
        holder.createConnection().close();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        holder.close();
    }
}
