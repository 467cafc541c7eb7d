package io.holdfast.spring;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.jms.config.MethodJmsListenerEndpoint;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.DefaultTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.TransactionTemplate;

/** The transaction that one listener is called in: what its own {@code @Transactional} asks for, or else the default. */
record ListenerTransaction(TransactionJoiner joining, TransactionTemplate template) {
    /** These never share their caller's transaction. */
    private static final Set<Integer> APART = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRES_NEW,
            TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
            TransactionDefinition.PROPAGATION_NEVER);

    /** Returns nothing if the listener's rows cannot share a commit with its message, or it has asked that they do not. */
    static Optional<ListenerTransaction> of(@Nullable MethodJmsListenerEndpoint endpoint, ListableBeanFactory beans) {
        TransactionJoiner joining =
                beans.getBean(SpringNode.class).transactions().orElse(null);
        TransactionAttribute asked = attributeOf(endpoint, beans).orElseGet(DefaultTransactionAttribute::new);
        if (joining == null || asked.isReadOnly() || APART.contains(asked.getPropagationBehavior())) {
            return Optional.empty();
        }
        String qualifier = requireNonNullElse(asked.getQualifier(), "");
        return candidates(qualifier, beans)
                .filter(manager -> manages(manager, joining))
                .findFirst()
                .or(() -> qualifier.isEmpty() ? Optional.of(ownManager(joining)) : Optional.empty())
                .map(manager -> {
                    TransactionTemplate template = new TransactionTemplate(manager, asked);
                    template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRED);
                    return new ListenerTransaction(joining, template);
                });
    }

    private static Optional<TransactionAttribute> attributeOf(
            @Nullable MethodJmsListenerEndpoint endpoint, ListableBeanFactory beans) {
        Method method = endpoint == null ? null : endpoint.getMethod();
        Object bean = endpoint == null ? null : endpoint.getBean();
        return method == null || bean == null
                ? Optional.empty()
                : beans.getBeanProvider(TransactionAttributeSource.class).stream()
                        .flatMap(source -> Stream.ofNullable(
                                source.getTransactionAttribute(method, AopUtils.getTargetClass(bean))))
                        .findFirst();
    }

    /** With no qualifier, the primary manager comes first. */
    private static Stream<PlatformTransactionManager> candidates(String qualifier, ListableBeanFactory beans) {
        if (!qualifier.isEmpty()) {
            return Stream.of(
                    BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, PlatformTransactionManager.class, qualifier));
        }
        ObjectProvider<PlatformTransactionManager> all = beans.getBeanProvider(PlatformTransactionManager.class);
        return Stream.concat(Stream.ofNullable(all.getIfUnique()), all.orderedStream());
    }

    /** The managers for JDBC, JPA and Hibernate all have this property, but no interface declares it. */
    private static boolean manages(PlatformTransactionManager manager, TransactionJoiner joining) {
        BeanWrapper properties = new BeanWrapperImpl(manager);
        return properties.isReadableProperty("dataSource") && joining.isOn(properties.getPropertyValue("dataSource"));
    }

    /** Spring Boot makes no manager for the DataSource if the application has any other, such as one for JMS. */
    private static PlatformTransactionManager ownManager(TransactionJoiner joining) {
        JdbcTransactionManager manager = new JdbcTransactionManager(joining.dataSource());
        joining.tracker().listenTo(manager);
        return manager;
    }
}
