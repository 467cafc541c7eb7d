/**
 * The WildFly extension. It translates the server's configuration and the applications' definitions, and holds no messaging
 * logic. It is a module, so it reaches the adapter only through JNDI and the MBeans. The server's threads run it.
 */
@NullMarked
package io.holdfast.internal.wildfly;

import org.jspecify.annotations.NullMarked;
