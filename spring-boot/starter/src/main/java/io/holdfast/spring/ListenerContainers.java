package io.holdfast.spring;

import java.lang.reflect.Modifier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jms.config.JmsListenerContainerFactory;
import org.springframework.jms.config.MethodJmsListenerEndpoint;
import org.springframework.jms.listener.AbstractMessageListenerContainer;

/** Gives a {@link TransactionalListener} to each container that is a bean, or that a factory bean makes at any time. */
record ListenerContainers(ListableBeanFactory beans) implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof AbstractMessageListenerContainer container) {
            wrapListener(container, null);
        }
        return bean instanceof JmsListenerContainerFactory<?> ? watched(bean) : bean;
    }

    private Object watched(Object factory) {
        ProxyFactory proxy = new ProxyFactory(factory);
        proxy.setProxyTargetClass(!Modifier.isFinal(factory.getClass().getModifiers()));
        proxy.addAdvice((MethodInterceptor) call -> {
            Object made = call.proceed();
            if (made instanceof AbstractMessageListenerContainer container
                    && call.getMethod().getName().equals("createListenerContainer")) {
                wrapListener(
                        container,
                        call.getArguments()[0] instanceof MethodJmsListenerEndpoint endpoint ? endpoint : null);
            }
            return made;
        });
        return proxy.getProxy(factory.getClass().getClassLoader());
    }

    private void wrapListener(
            AbstractMessageListenerContainer container, @Nullable MethodJmsListenerEndpoint endpoint) {
        Object listener = container.getMessageListener();
        if (listener == null || listener instanceof TransactionalListener) {
            return;
        }
        container.setupMessageListener(
                new TransactionalListener(listener, () -> ListenerTransaction.of(endpoint, beans)));
    }
}
