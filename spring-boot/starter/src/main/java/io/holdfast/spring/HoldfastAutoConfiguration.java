package io.holdfast.spring;

import io.holdfast.internal.settings.SettingException;
import io.holdfast.jms.MessageStore;
import jakarta.jms.ConnectionFactory;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.jta.JtaTransactionManager;

/** Makes Holdfast the application's connection factory, unless the application has one of its own. */
@AutoConfiguration(
        beforeName = {JmsDefaultsAutoConfiguration.OF_BOOT_3, JmsDefaultsAutoConfiguration.OF_BOOT_4},
        afterName = {
            "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
            "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
        })
@ConditionalOnMissingBean(ConnectionFactory.class)
public class HoldfastAutoConfiguration {

    HoldfastAutoConfiguration() {}

    @Bean
    StoreConnections holdfastStoreConnections(ObjectProvider<DataSource> dataSources) {
        return new StoreConnections(dataSources.getIfUnique());
    }

    @Bean
    @DependsOnDatabaseInitialization
    SpringNode holdfastNode(
            ConfigurableEnvironment environment, StoreConnections connections, ListableBeanFactory beans) {
        Optional<TransactionTracker> tracker = Optional.ofNullable(
                beans.getBeanProvider(TransactionTracker.class).getIfAvailable());
        return new SpringNode(
                new SpringSettings(environment).settings(connections.forHoldfast()),
                node -> tracker.flatMap(
                        found -> connections.ofApplication().map(joined -> new TransactionJoiner(node, joined, found))),
                AutoConfigurationPackages.has(beans) ? AutoConfigurationPackages.get(beans) : List.of());
    }

    @Bean
    ConnectionFactory jmsConnectionFactory(SpringNode node) {
        return node.connectionFactory();
    }

    @Bean
    @ConditionalOnMissingBean
    MessageStore holdfastMessageStore(SpringNode node) {
        return MessageStore.of(node.connectionFactory());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnProperty(name = "holdfast.one-commit", matchIfMissing = true)
    static class OneCommit {
        @Bean
        static TransactionTracker holdfastTransactionTracker() {
            return new TransactionTracker();
        }

        @Bean
        static ListenerContainers holdfastListenerContainers(ListableBeanFactory beans) {
            return new ListenerContainers(beans);
        }

        @Bean
        SmartInitializingSingleton holdfastRefusalOfJta(ObjectProvider<PlatformTransactionManager> managers) {
            return () -> {
                if (managers.stream().anyMatch(JtaTransactionManager.class::isInstance)) {
                    throw new SettingException(
                            "The starter cannot join JTA transactions. Declare a HoldfastConnectionFactory bean and enlist that with XA, or set holdfast.one-commit=false.");
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    static class HealthOnBoot3 {
        @Bean
        @ConditionalOnMissingBean(name = "holdfastHealthIndicator")
        @ConditionalOnProperty(name = "management.health.holdfast.enabled", matchIfMissing = true)
        org.springframework.boot.actuate.health.HealthIndicator holdfastHealthIndicator(SpringNode node) {
            return () -> org.springframework.boot.actuate.health.Health.status(node.health())
                    .withDetails(node.roles())
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    static class HealthOnBoot4 {
        @Bean
        @ConditionalOnMissingBean(name = "holdfastHealthIndicator")
        @ConditionalOnProperty(name = "management.health.holdfast.enabled", matchIfMissing = true)
        org.springframework.boot.health.contributor.HealthIndicator holdfastHealthIndicator(SpringNode node) {
            return () -> org.springframework.boot.health.contributor.Health.status(node.health())
                    .withDetails(node.roles())
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
    static class Meters {
        @Bean
        HoldfastMeters holdfastMeters(SpringNode node) {
            return new HoldfastMeters(node.node());
        }
    }
}
