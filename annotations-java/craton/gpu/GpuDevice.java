package craton.gpu;

import java.util.List;
import java.util.Objects;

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

    /**
     * Gives this process the device that a scheduler has set aside for it, and opens it. The VM must have been started
     * with {@code --gpu-device=assigned}, and runs all loops on the CPU until this call. The device then serves
     * {@code --gpu}, {@link GpuExecutor#open()} and {@code edu.rit.gpu}. To assign the same one again does no harm.
     *
     * @param address its ordinal, or its UUID as {@code nvidia-smi -L} prints it, starting with {@code GPU-} or
     *     {@code MIG-}
     * @return its description
     * @throws GpuException if the process cannot have that device, in which case it takes no other in its place
     */
    public static GpuDevice assign(String address) {
        Objects.requireNonNull(address, "address");
        String refusal = Natives.ARE_BOUND ? Natives.tryAssignDevice(address) : "its VM is not cratonvm";
        if (refusal != null) throw new GpuException("cannot assign GPU '" + address + "' to this process: " + refusal);
        return get(Natives.defaultDevice());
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
