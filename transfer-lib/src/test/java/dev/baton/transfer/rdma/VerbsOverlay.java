package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.binding.NativeVerbs;
import dev.baton.transfer.rdma.binding.Verbs;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Wraps the real verbs: a subclass's public method replaces the verb that has its signature. */
class VerbsOverlay {
    final Verbs real = NativeVerbs.load();

    final Verbs verbs() {
        return (Verbs) Proxy.newProxyInstance(
                Verbs.class.getClassLoader(), new Class<?>[] {Verbs.class}, (proxy, verb, arguments) -> {
                    try {
                        for (Method own : getClass().getMethods()) {
                            if (own.getName().equals(verb.getName())) {
                                own.setAccessible(true);
                                return own.invoke(this, arguments);
                            }
                        }
                        return verb.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
