package io.holdfast.joram;

import io.holdfast.jms.HoldfastConnectionFactory;
import io.holdfast.jms.HoldfastQueue;
import io.holdfast.jms.HoldfastTopic;
import io.holdfast.spec.SharedNode;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.objectweb.jtests.jms.admin.Admin;

/** Gives one JORAM test its factory, and destinations that no other test has used. */
public final class JoramAdmin implements Admin {
    private final Map<String, Object> bound = new HashMap<>();
    private final HoldfastConnectionFactory factory = SharedNode.newFactory();

    @Override
    public String getName() {
        return "Holdfast";
    }

    @Override
    public Context createContext() throws NamingException {
        return new InitialContext(true) {
            @Override
            public Object lookup(String name) {
                return bound.get(name);
            }
        };
    }

    @Override
    public void createConnectionFactory(String name) {
        bound.put(name, factory);
    }

    @Override
    public void createQueueConnectionFactory(String name) {
        bound.put(name, factory);
    }

    @Override
    public void createTopicConnectionFactory(String name) {
        bound.put(name, factory);
    }

    @Override
    public void createQueue(String name) {
        bound.put(name, new HoldfastQueue(name + UUID.randomUUID()));
    }

    @Override
    public void createTopic(String name) {
        bound.put(name, new HoldfastTopic(name + UUID.randomUUID()));
    }

    @Override
    public void deleteQueue(String name) {
        bound.remove(name);
    }

    @Override
    public void deleteTopic(String name) {
        bound.remove(name);
    }

    @Override
    public void deleteConnectionFactory(String name) {
        bound.remove(name);
    }

    @Override
    public void deleteQueueConnectionFactory(String name) {
        bound.remove(name);
    }

    @Override
    public void deleteTopicConnectionFactory(String name) {
        bound.remove(name);
    }

    @Override
    public void startServer() {}

    @Override
    public void stopServer() {}

    @Override
    public void start() {}

    @Override
    public void stop() {
        factory.close();
    }
}
