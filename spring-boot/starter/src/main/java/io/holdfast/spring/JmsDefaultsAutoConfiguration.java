package io.holdfast.spring;

import io.micrometer.observation.ObservationRegistry;
import jakarta.jms.ConnectionFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.core.JmsOperations;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.support.converter.MessageConverter;
import org.springframework.jms.support.destination.DestinationResolver;

/** Stands in for Spring Boot's own JMS configuration, which version 4 keeps in a module that version 3 must not get. */
@AutoConfiguration(after = HoldfastAutoConfiguration.class)
@ConditionalOnMissingClass({JmsDefaultsAutoConfiguration.OF_BOOT_3, JmsDefaultsAutoConfiguration.OF_BOOT_4})
@ConditionalOnBean(SpringNode.class)
@EnableJms
public class JmsDefaultsAutoConfiguration {
    static final String OF_BOOT_3 = "org.springframework.boot.autoconfigure.jms.JmsAutoConfiguration";
    static final String OF_BOOT_4 = "org.springframework.boot.jms.autoconfigure.JmsAutoConfiguration";

    private final ObjectProvider<MessageConverter> converter;
    private final ObjectProvider<DestinationResolver> resolver;
    private final ObjectProvider<ObservationRegistry> observations;

    JmsDefaultsAutoConfiguration(
            Environment environment,
            ObjectProvider<MessageConverter> converter,
            ObjectProvider<DestinationResolver> resolver,
            ObjectProvider<ObservationRegistry> observations) {
        if (Binder.get(environment)
                .bind("spring.jms", Bindable.mapOf(String.class, String.class))
                .isBound()) {
            throw new IllegalStateException(
                    "The properties spring.jms.* need the dependency spring-boot-starter-jms. Add that.");
        }
        this.converter = converter;
        this.resolver = resolver;
        this.observations = observations;
    }

    @Bean
    @ConditionalOnMissingBean(JmsOperations.class)
    JmsTemplate jmsTemplate(ConnectionFactory factory) {
        JmsTemplate template = new JmsTemplate(factory);
        converter.ifUnique(template::setMessageConverter);
        resolver.ifUnique(template::setDestinationResolver);
        observations.ifUnique(template::setObservationRegistry);
        return template;
    }

    @Bean
    @ConditionalOnMissingBean(name = "jmsListenerContainerFactory")
    DefaultJmsListenerContainerFactory jmsListenerContainerFactory(ConnectionFactory factory) {
        DefaultJmsListenerContainerFactory containers = new DefaultJmsListenerContainerFactory();
        containers.setConnectionFactory(factory);
        containers.setSessionTransacted(true);
        converter.ifUnique(containers::setMessageConverter);
        resolver.ifUnique(containers::setDestinationResolver);
        observations.ifUnique(containers::setObservationRegistry);
        return containers;
    }
}
