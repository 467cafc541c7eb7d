package io.holdfast.joram;

import java.io.IOException;
import java.io.InputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** Loads the JORAM suite's classes with {@code javax.jms} renamed to {@code jakarta.jms}. */
final class RenamingLoader extends ClassLoader {
    private static final Remapper TO_JAKARTA = new Remapper(Opcodes.ASM9) {
        @Override
        public String map(String name) {
            return name.replaceFirst("^javax/jms/", "jakarta/jms/");
        }
    };

    RenamingLoader() {
        super(RenamingLoader.class.getClassLoader());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        // The admin package names no javax.jms type, and JoramAdmin must share its interface with the suite.
        if (!name.matches("org\\.objectweb\\.jtests\\.jms\\.(conform|framework)\\..*")) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream original = getResourceAsStream(name.replace('.', '/') + ".class")) {
            ClassWriter writer = new ClassWriter(0);
            new ClassReader(original).accept(new ClassRemapper(writer, TO_JAKARTA), 0);
            byte[] renamed = writer.toByteArray();
            return defineClass(name, renamed, 0, renamed.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
