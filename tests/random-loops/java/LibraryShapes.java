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

    private static final String BOUND_IN_ARRAY = """
            if (ic.length > 9) {
                ic[0] = size;
                ic[1] = shift;
                ic[2] = 1;
            }
            for (int i = 0; i < #(ic[0] @ ic[shift - 1] % 99 @ ic[ic[2] - 1] @ index[one] % 99)#; i++) {
                ib[i + #(ic[1] @ ic[ic[2]] @ ic[i & 1] @ ic[-one] @ ba[n] % 9)#] = ia[i];
                #( @ ic[i + 5] = 7; @ if (i == 9) ic[0] = 12; @ if (i == 5) ic[1]++; @ ic[3] += i; @ ic[2] = 2;)#
            }
            return 0;
            """;

    private static final String TOTAL_IN_ARRAY = """
            for (int i = 0; i < size; i++) {
                #(db[0] = Math.max(db[0], da[i]); @ db[0] += da[i]; @ db[0] = Math.max(db[1], da[i]);
                        @ db[m] = Math.max(db[m], da[i]); db[n] = Math.min(db[n], da[i]);
                        @ db[0] = Math.max(db[0], db[i]); @ if (da[i] $ db[shift]) db[shift] = da[i];)#
                #(lb[1] += ia[i]; lb[2] ^= la[i]; @ lb[one] += ia[i]; lb[1] ^= la[i]; @ lb[1] += ia[i]; la[i] = lb[1];
                        @ lb[size * 9]++; @ bb[0] += ba[i]; @ if (ia[i] > 999) za[0] = true; @ ib[ic[0]++ & 255] = i;
                        @ lb[0] += ia[index[i]]; @ sa[1] = (short) ia[i]; @ if (za[i]) ca[2] |= ba[i];)#
            }
            return 0;
            """;

    private static final String TYPED_BUFFERS = """
            var bytes = java.nio.ByteBuffer.#(allocateDirect @ allocate)#(ba.length + 3).put(ba).clear()
                    .order(java.nio.ByteOrder.#(LITTLE_ENDIAN @ BIG_ENDIAN)#);
            var in = #(bytes.duplicate().order(bytes.order()).asIntBuffer() @ java.nio.IntBuffer.wrap(ia)
                    @ bytes.slice(3, ba.length).asIntBuffer() @ bytes.asShortBuffer().asReadOnlyBuffer()
                    @ java.nio.ByteBuffer.wrap(bb).asCharBuffer())#;
            var out = #(java.nio.ByteBuffer.allocateDirect(4 * 300).asIntBuffer() @ bytes.asIntBuffer()
                    @ bytes.position(8).asIntBuffer() @ java.nio.IntBuffer.wrap(ib, 2, 300).slice()
                    @ java.nio.ByteBuffer.wrap(bb).asIntBuffer() @ java.nio.IntBuffer.allocate(300).asReadOnlyBuffer())#;
            #( @ in.limit(size / 2); @ out.limit(size - 1); @ in.position(n);)#
            try {
                for (int i = 0; i < size; i++) {
                    #(out.put(i, in.get(i) + 1); @ out.put(in.get() + 1); @ out.put(i, in.get(index[i] % 400));
                            @ out.put(i / 2, in.get(i)); @ out.put(i, in.get(i) + bb[i]); @ bb[i] = (byte) in.get(i);
                            @ out.put(in.get(i) & 63, out.get(in.get(i) & 63) + 1); @ out.put(i, in.get(i + bb[0] / 64));)#
                }
            } finally {
                la[0] = in.position() + 4096L * out.position();
                la[1] = bytes.clear().hashCode() + 31L * out.clear().hashCode();
            }
            return 0;
            """;

    private static final String RECORDS_IN_BYTES = """
            var bytes = #(java.nio.ByteBuffer.allocateDirect(ba.length).put(ba).clear() @ java.nio.ByteBuffer.wrap(ba)
                    @ java.nio.ByteBuffer.wrap(ba, shift & 7, 900).slice())#.order(#(java.nio.ByteOrder.LITTLE_ENDIAN
                    @ java.nio.ByteOrder.BIG_ENDIAN)#);
            try {
                for (int i = 0; i < Math.min(size, 80); i++) {
                    int at = #(16 * i @ (i << 4) + shift @ 3 * i @ 16 * (i + one - 1) @ i * (16 << 26) + 16 * i @ 20 * i)#;
                    #(bytes.putInt(at, bytes.getInt(at + 4) + i); @ bytes.putLong(at, bytes.getLong(at + 8) + 1);
                            @ bytes.putChar(at + 1, (char) (bytes.getShort(at + 5) / 3)); @ ib[i] = bytes.getChar();
                            @ bytes.putDouble(at + 8, bytes.get(at) * 0.5); @ fa[i] = bytes.getFloat(at);
                            @ bytes.put(at, (byte) bytes.getInt(at + 16)); @ ib[i] = bytes.getShort(at) + bb[i]++;)#
                }
            } finally {
                la[0] = bytes.position() + 4096L * bytes.clear().hashCode();
            }
            return 0;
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
            List.of(PRODUCT, RUNNING_CURSORS, CURSORS_AT_THE_EDGE, OWN_GENERATOR, OWN_ATOMIC,
                    BOUND_IN_ARRAY, TOTAL_IN_ARRAY, TYPED_BUFFERS, RECORDS_IN_BYTES, LARGE_METHOD);

    private LibraryShapes() {}

    public static void main(String[] args) throws IOException {
        NearMissGenerator.generate(ALL, args);
    }
}
