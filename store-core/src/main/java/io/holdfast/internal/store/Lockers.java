package io.holdfast.internal.store;

import static java.util.Objects.requireNonNullElse;

import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.locker.Locker;
import java.util.Locale;
import java.util.function.Function;

/** Reads the setting {@code locker}. */
public final class Lockers {
    private Lockers() {}

    /** Throws {@link SettingException} now if the class is wrong. The result needs a Store that is open. */
    public static Function<Store, Locker> chosenBy(Settings settings) {
        boolean journal = settings.journalFolder().isPresent();
        String name = settings.find(Setting.LOCKER).orElse(journal ? "file" : "lease");
        if (journal != name.equalsIgnoreCase("file")) {
            throw new SettingException(
                    journal
                            ? "Setting locker is '%s'; on a journal it must be file, since only one process can have the folder."
                                    .formatted(name)
                            : "Setting locker is file, which is for a journal: storeUrl=journal:DIR.");
        }
        return switch (name.toLowerCase(Locale.ROOT)) {
            // A journal's lease looks taken for as long as another process has the lock on its file.
            case "lease", "file" -> store -> leaseIsFree -> leaseIsFree;
            case "row-lock" -> Store::rowLock;
            default -> {
                Locker own = instantiate(name);
                yield store -> own;
            }
        };
    }

    private static Locker instantiate(String name) {
        try {
            return find(name).asSubclass(Locker.class).getConstructor().newInstance();
        } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
            throw new SettingException(
                    "Setting locker is '%s'; it must be lease, row-lock, or a public class that implements %s and has a constructor with no parameters (%s)."
                            .formatted(name, Locker.class.getName(), requireNonNullElse(e.getCause(), e)));
        }
    }

    private static Class<?> find(String name) throws ClassNotFoundException {
        try {
            return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException e) {
            return Class.forName(name, false, Locker.class.getClassLoader());
        }
    }
}
