package io.holdfast.internal.ra;

import java.util.Optional;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** The server's JNDI names, as the calling component sees them. */
public final class Names {
    private Names() {}

    /** Returns nothing unless an object of that type is bound there. */
    @SuppressWarnings("BanJNDI") // The name is the application's own configuration.
    public static <T> Optional<T> find(String name, Class<T> type) {
        try {
            return Optional.ofNullable(InitialContext.<Object>doLookup(name))
                    .filter(type::isInstance)
                    .map(type::cast);
        } catch (NamingException e) {
            System.getLogger("io.holdfast").log(System.Logger.Level.DEBUG, name + " is not bound", e);
            return Optional.empty();
        }
    }
}
