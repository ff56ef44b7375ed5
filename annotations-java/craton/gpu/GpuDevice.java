package craton.gpu;

import java.util.List;

/**
 * Describes a CUDA device. To ask loads the driver, but opens no device.
 *
 * @param ordinal its number, from 0
 * @param name as the driver gives it
 * @param totalMemoryBytes the size of its memory
 * @param computeCapabilityMajor 9 for {@code sm_90}
 * @param computeCapabilityMinor 0 for {@code sm_90}
 */
public record GpuDevice(
        int ordinal, String name, long totalMemoryBytes, int computeCapabilityMajor, int computeCapabilityMinor) {
    /** {@return whether this JVM can look for devices, which only cratonvm can} There may still be none. */
    public static boolean queryable() {
        return Natives.ARE_BOUND;
    }

    /** {@return how many devices there are; 0 without a driver} */
    public static int count() {
        return Natives.ARE_BOUND ? Natives.deviceCount() : 0;
    }

    /**
     * Describes one device.
     *
     * @param ordinal its number
     * @return its description
     * @throws IllegalArgumentException if the ordinal is negative
     * @throws GpuException if there is no such device
     */
    public static GpuDevice get(int ordinal) {
        if (ordinal < 0) throw new IllegalArgumentException("a device's ordinal cannot be " + ordinal);
        if (ordinal >= count()) throw new GpuException("there is no device " + ordinal + " among " + count());
        return new GpuDevice(ordinal, Natives.deviceName(ordinal), Natives.deviceMemory(ordinal),
                Natives.deviceMajor(ordinal), Natives.deviceMinor(ordinal));
    }

    /** {@return every device, by ordinal} */
    public static List<GpuDevice> all() {
        GpuDevice[] devices = new GpuDevice[count()];
        for (int ordinal = 0; ordinal < devices.length; ordinal++) devices[ordinal] = get(ordinal);
        return List.of(devices);
    }

    /** {@return its architecture, such as {@code sm_90}} */
    public String computeCapability() {
        return "sm_" + computeCapabilityMajor + computeCapabilityMinor;
    }
}
