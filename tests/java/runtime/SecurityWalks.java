package runtime;

import bytecode.ByteLoader;
import checks.Check;
import java.security.AccessControlException;
import java.security.AccessController;
import java.security.Permission;
import java.security.Permissions;
import java.security.Policy;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.PropertyPermission;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import stressctl.Stresser;

/** A permission check sees every domain on the stack, inlined or not, down to the nearest privileged frame. */
@SuppressWarnings("removal")
public final class SecurityWalks {
    /** Loaded once with the permission and once without. */
    public static final class Relay implements BiFunction<Boolean, Supplier<Boolean>, Boolean> {
        @Override
        public Boolean apply(Boolean privileged, Supplier<Boolean> next) {
            return privileged ? AccessController.doPrivileged((PrivilegedAction<Boolean>) next::get) : next.get();
        }
    }

    private static final Permission SECRET = new PropertyPermission("secret", "read");

    private SecurityWalks() {}

    @SuppressWarnings("unchecked")
    private static BiFunction<Boolean, Supplier<Boolean>, Boolean> relay(boolean trusted)
            throws ReflectiveOperationException {
        Permissions permissions = new Permissions();
        if (trusted) {
            permissions.add(SECRET);
        }
        Class<?> copy =
                new ByteLoader().define(ByteLoader.bytesOf(Relay.class), new ProtectionDomain(null, permissions));
        return ByteLoader.instantiate(copy, BiFunction.class);
    }

    private static Boolean mayRead() {
        try {
            System.getProperty("secret");
            return true;
        } catch (AccessControlException denied) {
            return false;
        }
    }

    /** A new thread is held to the context of the code that made it. */
    private static Boolean mayReadInNewThread() {
        FutureTask<Boolean> task = new FutureTask<>(SecurityWalks::mayRead);
        new Thread(task).start();
        try {
            return task.get();
        } catch (InterruptedException | ExecutionException cause) {
            throw new AssertionError(cause);
        }
    }

    public static void main(String[] args) throws Throwable {
        BiFunction<Boolean, Supplier<Boolean>, Boolean> trusted = relay(true);
        BiFunction<Boolean, Supplier<Boolean>, Boolean> untrusted = relay(false);
        Stresser stresser = new Stresser(1000);
        // The relays' permissions are fixed, so the policy is asked only about the test and its runner.
        Policy.setPolicy(new Policy() {
            @Override
            public boolean implies(ProtectionDomain domain, Permission permission) {
                return true;
            }
        });
        System.setSecurityManager(new SecurityManager());
        stresser.repeat(random -> {
            Supplier<Boolean> chain =
                    random.nextInt(200) == 0 ? SecurityWalks::mayReadInNewThread : SecurityWalks::mayRead;
            boolean allowed = true;
            boolean walking = true;
            for (int depth = random.nextInt(6); depth > 0; depth--) {
                boolean isTrusted = random.nextInt(4) > 0;
                boolean privileged = random.nextInt(3) == 0;
                Supplier<Boolean> next = chain;
                chain = () -> (isTrusted ? trusted : untrusted).apply(privileged, next);
                allowed &= isTrusted || !walking;
                walking &= !privileged;
            }
            Check.alike(allowed, chain.get(), "whether the chain may read");
        });
    }
}
