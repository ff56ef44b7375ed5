import java.io.IOException;
import java.util.List;

/** More {@link Shapes}, as libraries write their loops. It is used as {@link NearMissGenerator} is. */
final class LibraryShapes {
    private static final String PRODUCT = """
            long p = far;
            int q = 3;
            for (int i = 0; i < size; i++) {
                #(p *= la[i] | 1; @ p = p * la[i] + 1; @ p *= p | 1; @ p *= 3; p += ia[i]; @ if (za[i]) p *= -3;
                        @ p = (int) p * (ia[i] | 1); @ p *= 1.5;)#
                #(q *= ia[i] | 1; @ q *= q; @ q *= 3; ib[i] = q; @ q *= p; @ q <<= ba[i] & 1; @ q = 5 * q * 7;)#
            }
            return p + q;
            """;

    private static final String RUNNING_CURSORS = """
            for (int i = 0; i < n; i++) {
                int read = #(0 @ origin @ i @ starts[i])#, weight = i * 3;
                for (int k = 0; k < 3; k++) {
                    int write = i * #(pitch @ m @ 1)#, end = read + #(m @ m * one @ m - k @ m - 4 @ m + (ba[i] & 1))#;
                    int factor = ic[weight++];
                    while (#(read < end @ read <= end && end < Integer.MAX_VALUE @ end > read @ !(read >= end))#) {
                        ib[write++] += factor * ia[#(read @ read - origin)#];
                        #(read++; @ read += step; if (read < 0) break; @ if (za[read++ & 255]) break;)#
                    }
                }
                la[i] = read;
            }
            return 0;
            """;

    private static final String CURSORS_AT_THE_EDGE = """
            for (int i = 0; i < n; i++) {
                int at = #(i @ origin + i @ origin - i @ Integer.MAX_VALUE - i @ Integer.MIN_VALUE + i)#, out = i * pitch;
                #(for (int end = at + m; at < end; at++) @ for (int end = at - m; at > end; at--)
                        @ for (int end = at + shift - 3; at < end && out < 999; at++))# ib[out++] = at;
                la[i] = at * 4096L + out;
            }
            return 0;
            """;

    private static final String OWN_GENERATOR = """
            var outer = new java.util.Random(far);
            for (int i = 0; i < size; i++) {
                var random = #(new java.util.Random(far + i) @ outer @ i % 7 == 3 ? outer : new java.util.Random(i)
                        @ new java.util.SplittableRandom(i)
                        @ new java.util.Random(i) { protected int next(int bits) { return super.next(bits) / 2; } })#;
                for (int k = 0; k < m; k++) {
                    #(da[i] += random.nextDouble(); @ ib[i] += random.nextInt(n - 2); @ la[i] ^= random.nextLong();
                            @ za[i] ^= random.nextBoolean(); @ fa[i] = random.nextFloat();
                            @ if (k == 1) outer.setSeed(random.nextInt());)#
                }
            }
            return outer.nextLong();
            """;

    private static final String OWN_ATOMIC = """
            var outer = new java.util.concurrent.atomic.AtomicInteger(origin);
            for (int i = 0; i < size; i++) {
                var own = #(new java.util.concurrent.atomic.AtomicInteger(ia[i]) @ outer
                        @ i % 9 == 2 ? outer : new java.util.concurrent.atomic.AtomicInteger())#;
                ib[i] = #(own.addAndGet(i) @ own.getAndSet(i) @ own.compareAndSet(ic[i] & 1, 5) ? 1 : 0
                        @ own.compareAndExchange(0, i) @ own.updateAndGet(v -> v * 3 + 1) @ own.getAndDecrement())#;
                la[i] = own.get();
            }
            return outer.get();
            """;

    /** Over 10,000 bytes, and 130 loops that are not parallel ahead of one that is. */
    private static final String LARGE_METHOD = "long hash = 0;\n" + """
            for (int i = 0; i < n; i++) {
                hash = (hash ^ ia[i] ^ ib[i]) * 31 + la[i] * lb[i] + (ba[i] ^ bb[i]) * sa[i] * ca[i];
            }
            """.repeat(130) + """
            for (int i = 0; i < size; i++) la[#(i @ i / 2)#] = hash + #(i @ la[0])#;
            return hash;
            """;

    private static final List<String> ALL =
            List.of(PRODUCT, RUNNING_CURSORS, CURSORS_AT_THE_EDGE, OWN_GENERATOR, OWN_ATOMIC, LARGE_METHOD);

    private LibraryShapes() {}

    public static void main(String[] args) throws IOException {
        NearMissGenerator.generate(ALL, args);
    }
}
