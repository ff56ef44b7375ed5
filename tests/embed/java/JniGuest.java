/** What jni_host.cpp calls. */
public final class JniGuest {
    private JniGuest() {}

    static int sum(int[] values) {
        int sum = 0;
        for (int i = 0; i < values.length; i++) {
            sum += values[i];
        }
        return sum;
    }

    public static void run() {
        int[] values = new int[100];
        java.util.Arrays.fill(values, 3);
        System.out.println(System.getProperty("greeting") + " " + sum(values));
        Integer status = Integer.getInteger("status");
        if (status != null) {
            System.exit(status);
        }
    }
}
