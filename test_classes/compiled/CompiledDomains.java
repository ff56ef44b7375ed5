// compiles: CompiledDomains$Relay.apply
// until: 21
// A class without a permission is denied it whether its frame is interpreted, compiled or inlined.
import java.io.IOException;
import java.io.InputStream;
import java.security.AccessControlException;
import java.security.AccessController;
import java.security.Permission;
import java.security.Permissions;
import java.security.Policy;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.PropertyPermission;
import java.util.function.Function;

@SuppressWarnings("removal")
public class CompiledDomains {
    static final Permission READ = new PropertyPermission("user.home", "read");

    public static class Relay implements Function<PrivilegedAction<Boolean>, Boolean> {
        @Override
        public Boolean apply(PrivilegedAction<Boolean> action) {
            return action.run();
        }
    }

    static class Sandbox extends ClassLoader {
        Class<?> copyOf(Class<?> original) throws IOException {
            try (InputStream file = original.getResourceAsStream(original.getName() + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(null, bytes, 0, bytes.length, new ProtectionDomain(null, new Permissions()));
            }
        }
    }

    static boolean isAllowed() {
        try {
            AccessController.checkPermission(READ);
            return true;
        } catch (AccessControlException e) {
            return false;
        }
    }

    static int timesAllowed(Function<PrivilegedAction<Boolean>, Boolean> relay, PrivilegedAction<Boolean> action) {
        int count = 0;
        for (int i = 0; i < 10_000; i++) count += relay.apply(action) ? 1 : 0;
        return count;
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Policy.setPolicy(new Policy() {
            @Override
            public boolean implies(ProtectionDomain domain, Permission permission) {
                return true;
            }
        });
        var sandboxed = (Function<PrivilegedAction<Boolean>, Boolean>) new Sandbox().copyOf(Relay.class).getConstructor().newInstance();
        PrivilegedAction<Boolean> check = CompiledDomains::isAllowed;
        System.out.println("sandboxed: " + timesAllowed(sandboxed, check));
        System.out.println("privileged above it: " + timesAllowed(sandboxed, () -> AccessController.doPrivileged(check)));
        System.out.println("trusted: " + timesAllowed(new Relay(), check));
    }
}
