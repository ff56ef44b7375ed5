// Protection domains on the stack: doPrivileged, inherited contexts and a security manager's view of its callers.
// options: -Djava.security.manager=allow
// until: 21
import java.security.*;
import java.util.*;

@SuppressWarnings("removal")
public class SecurityContexts {
    static final Permission READ = new PropertyPermission("user.home", "read");
    static final AccessControlContext NOTHING = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, new Permissions())});

    static class Manager extends SecurityManager {
        @Override public void checkExit(int status) { throw new SecurityException("exit from " + Arrays.toString(getClassContext())); }
    }

    static String check() {
        try {
            AccessController.checkPermission(READ);
            return "allowed";
        } catch (AccessControlException e) {
            return e.getMessage();
        }
    }

    static String onNewThread() {
        String[] result = new String[1];
        Thread thread = new Thread(() -> result[0] = check());
        thread.start();
        while (thread.isAlive()) Thread.yield();
        return result[0];
    }

    static String within(AccessControlContext context, PrivilegedAction<String> action) { return AccessController.doPrivileged(action, context); }

    public static void main(String[] args) {
        System.out.println("default policy: " + check());
        Policy.setPolicy(new Policy() {
            @Override public boolean implies(ProtectionDomain domain, Permission permission) { return true; }
        });
        System.setSecurityManager(new Manager());
        System.out.println("generous policy: " + check() + ", " + onNewThread());
        System.out.println("restricted: " + within(NOTHING, SecurityContexts::check));
        System.out.println("privileged again: " + within(NOTHING, () -> within(null, SecurityContexts::check)));
        System.out.println("inherited: " + within(NOTHING, SecurityContexts::onNewThread));
        System.out.println("library's own privilege: " + within(NOTHING, () -> TimeZone.getTimeZone("Europe/Paris").getID()));
        try {
            System.exit(1);
        } catch (SecurityException e) {
            System.out.println(e.getMessage());
        }
    }
}
