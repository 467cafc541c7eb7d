package io.holdfast.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.JMSSecurityException;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The setting {@code users}. */
record Logins(List<String> allowed) {
    /** No login at all is the application's own identity, which is always let in. */
    void check(@Nullable String user, @Nullable String password) throws JMSSecurityException {
        if (allowed.isEmpty() || (user == null && password == null)) {
            return;
        }
        byte[] given = (user + ":" + password).getBytes(UTF_8);
        boolean known = false;
        for (String login : allowed) {
            known |= MessageDigest.isEqual(given, login.getBytes(UTF_8));
        }
        if (!known || user == null || password == null || user.contains(":")) {
            throw new JMSSecurityException("The user name or the password is wrong: see the setting users");
        }
    }

    @Override
    public String toString() {
        return allowed.size() + " logins";
    }
}
