package io.holdfast.spring;

import io.holdfast.testkit.PostgresServer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** An application whose orders take three transactions, each with a row in {@code steps}. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import(Shop.Listeners.class)
public class Shop {
    static final String STEPS = "CREATE TABLE IF NOT EXISTS steps (tag VARCHAR(100), step INTEGER)";

    /** Takes properties as {@code name=value}. With {@code jpa} false, JDBC manages the transactions. */
    static ConfigurableApplicationContext start(boolean jpa, List<String> properties, Class<?>... more) {
        String hibernate = Stream.of(
                        "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration",
                        "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration")
                .collect(Collectors.joining(","));
        ConfigurableApplicationContext context = new SpringApplicationBuilder(Shop.class)
                .sources(more)
                .properties(
                        "spring.main.banner-mode=off",
                        "logging.level.root=WARN",
                        "spring.jpa.hibernate.ddl-auto=none",
                        "spring.data.jpa.repositories.enabled=false",
                        "spring.flyway.enabled=false",
                        "spring.liquibase.enabled=false",
                        "spring.liquibase.analytics-enabled=false",
                        "spring.autoconfigure.exclude=" + (jpa ? "" : hibernate))
                .run(properties.stream().map(property -> "--" + property).toArray(String[]::new));
        context.getBean(JdbcTemplate.class).execute(STEPS);
        return context;
    }

    /** A container stops only between two receives, which by default are a second apart. */
    @Bean
    static BeanPostProcessor briefReceives() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof DefaultJmsListenerContainerFactory containers) {
                    containers.setReceiveTimeout(100L);
                }
                return bean;
            }
        };
    }

    static List<String> on(PostgresServer postgres, String url, String... more) {
        return Stream.concat(
                        Stream.of(
                                "spring.datasource.url=" + url,
                                "spring.datasource.username=" + postgres.user(),
                                "spring.datasource.password=" + postgres.password()),
                        Stream.of(more))
                .toList();
    }

    static TransactionTemplate transactions(ApplicationContext context) {
        return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    }

    static void place(ApplicationContext context, String tag) {
        transactions(context).executeWithoutResult(status -> {
            context.getBean(JdbcTemplate.class).update("INSERT INTO steps VALUES (?, 1)", tag);
            context.getBean(JmsTemplate.class).convertAndSend("payments", tag);
        });
    }

    /** Places orders until it is killed, or until the table {@code closed} has a row. */
    public static void main(String[] properties) {
        ApplicationContext context = start(false, List.of(properties));
        JdbcTemplate database = context.getBean(JdbcTemplate.class);
        while (database.queryForList("SELECT 1 FROM closed").isEmpty()) {
            String tag = UUID.randomUUID().toString();
            place(context, tag);
            System.out.println("Confirmed " + tag);
        }
    }

    /** The second and the third transaction. The tag "poison" always fails, and "slow" waits to be let go. */
    public static class Listeners {
        final CountDownLatch entered = new CountDownLatch(1);
        final CountDownLatch released = new CountDownLatch(1);
        final AtomicLong shipped = new AtomicLong();
        private final JdbcTemplate database;

        Listeners(JdbcTemplate database) {
            this.database = database;
        }

        @JmsListener(destination = "payments", concurrency = "${shop.consumers:1}")
        @SendTo("shipments")
        public String pay(String tag) throws InterruptedException {
            database.update("INSERT INTO steps VALUES (?, 2)", tag);
            if (tag.equals("poison")) {
                throw new IllegalStateException("Failing as asked");
            }
            if (tag.equals("slow")) {
                entered.countDown();
                released.await();
            }
            return tag;
        }

        @JmsListener(destination = "shipments", concurrency = "${shop.consumers:1}")
        public void ship(String tag) {
            database.update("INSERT INTO steps VALUES (?, 3)", tag);
            shipped.incrementAndGet();
        }
    }
}
