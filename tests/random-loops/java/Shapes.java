import java.util.List;

/**
 * A method's body for each kind of loop that the analyzer recognises. A hole {@code #(a @ b @ c)#} holds what the kind
 * has there, and then near misses, most of which break one condition of its proof. {@code $} is any ordering.
 */
final class Shapes {
    private static final String BEST_VALUE = """
            int best = origin, at = -1;
            for (int i = 0; i < size; i++) {
                int v = ba[i];
                if (#(v $ best @ (v ^ i) $ (best ^ i) @ v * bb[i] $ best * bb[i] @ v $ best + 9 @ v $ best || v % 9 == 3
                        @ v $ best && best % 5 != 0 @ v * v $ best * best @ (v & 15) $ (best & 15) @ v != best)#) {
                    best = #(v @ v + 9 @ bb[i] @ -v @ (v + best) / 2)#;
                    #(at = i; @ at++; @ if (za[i]) at = i; @ at = i; ib[i] = 1; @ at = i; if (v % 16 == 3) break;
                            @ at = ia[index[i]];)#
                }
                #( @ else at = -i; @ else best += v % 2; @ ib[i] = best; @ if (za[i]) best = 0; @ if (za[i]) at = 0;)#
            }
            return best * 4096L + at;
            """;

    private static final String BEST_FLOAT = """
            float best = #(0 @ x)#;
            int at = -1;
            for (int i = 0; i < size; i++) {
                float v = fa[i];
                if (#(v $ best @ !(v $ best) @ v * fb[i] $ best * fb[i] @ v * x $ best * x @ (int) v $ (int) best)#) {
                    best = #(v @ Math.max(v, best))#;
                    at = i;
                }
            }
            return Float.floatToIntBits(best) * 4096L + at;
            """;

    private static final String PLACE_OF_BEST = """
            int at = 0;
            for (int i = 0; i < size; i++) {
                if (#(ia[i] $ ia[at] @ ia[i] $ ib[at] @ ba[i + i] $ ba[at + i] @ (ba[i] ^ bb[2]) $ (ba[at] ^ bb[2])
                        @ (ba[i] ^ bb[i]) $ (ba[at] ^ bb[i]) @ ba[index[i]] $ ba[index[at]]
                        @ 99 / (i - index[i] % 50) $ 99 / (at - index[i] % 50))#) {
                    at = #(i @ i + 1 @ i / 2)#;
                }
                #( @ ia[i] = -i; @ ib[i] = -i; @ bb[i] = 0; @ int unused = 1 / (at - index[i] % 9);)#
            }
            return at;
            """;

    private static final String BEST_IN_INNER_LOOP = """
            int best = 0, at = -1;
            for (int i = 0; i < size; i++) {
                #( @ int before = best; if (ba[i] > 99) best = -before; @ if (best > 120) continue;)#
                for (int k = 0; k < m; k++) {
                    int v = ba[i * 3 + k];
                    if (#(v $ best @ (v << k & 255) $ (best << k & 255))#) {
                        best = v;
                        at = i * 8 + k;
                        #( @ break;)#
                    }
                    #( @ else break;)#
                }
            }
            return best * 4096L + at;
            """;

    private static final String TWO_CONTESTS = """
            int best = 0, at = -1;
            for (int i = 0; i < size; i++) {
                int old = best, v = ba[i], w = sa[i] >> 8;
                if (v > best) {
                    best = v;
                    at = i;
                }
                if (#(w > best @ w >= best @ w < best @ w > old)#) {
                    best = #(w @ v)#;
                    #(at = -i; @ ; @ at = old;)#
                }
            }
            return best * 4096L + at;
            """;

    private static final String REDUCTION = """
            long sum = far, other = 0;
            for (int i = 0; i < n; i++) {
                #( @ sum += i; @ sum = -sum; @ other = sum; @ if (za[i]) sum = 0;)#
                for (int k = 0; k < m; k++) {
                    int v = ia[i * pitch + k];
                    #(sum += v; @ sum = v - sum; @ sum += sum + v; @ sum = (int) (sum + v); @ if (sum < 99) sum += v;
                            @ sum = za[k] ? sum + v : sum ^ v; @ sum = za[k] ? sum + v : v; @ other += sum += v;
                            @ sum = Math.max(sum, v) + 1; @ sum += v; if (v % 4 == 0) break;)#
                }
                #( @ la[i] = sum; @ sum ^= i;)#
            }
            return sum * 31 + other;
            """;

    private static final String FLAG = """
            int flag = shift;
            for (int i = 0; i < n; i++) {
                #( @ if (za[i]) flag = 0; @ if (za[i]) flag = 7;)#
                for (int k = 0; k < m; k++) {
                    if (ba[i * pitch + k] > 60) flag = #(7 @ -7 @ Integer.MIN_VALUE @ k @ 7 - flag)#;
                    #( @ else if (za[k]) flag = 3; @ else flag = 0;)#
                }
                #( @ ib[i] = flag;)#
            }
            return flag;
            """;

    private static final String LAST_VALUE = """
            int last = -1, previous = -2;
            for (int i = 0; i < size; i++) {
                #( @ previous = last; @ if (za[i]) previous = last; @ ib[i] = last; @ if (ba[i] < 0) continue;)#
                #(if (ba[i] > 60) @ ; @ if (ba[i] > last) @ for (int k = 0; k < ba[i] % 3; k++))#
                    last = #(ia[i] @ i * step @ 100 / (i - n))#;
            }
            return last * 4096L + previous;
            """;

    private static final String SETTLING = """
            int first = -1;
            for (int i = 0; i < size #( @ && first < 0 @ && first != 5)#; i++) {
                if (#(first < 0 @ first < 50 @ first < i - 9 @ first != 3)# && ba[i] > 90) {
                    first = #(i @ -i @ ba[i + 1])#;
                }
                #( @ else ib[i] = i; @ ib[i] = first; @ else if (za[i]) first = -2;)#
            }
            return first;
            """;

    private static final String SEARCH = """
            int sum = 0;
            for (int i = 0; i < n; i++) {
                #( @ ic[i] = i;)#
                for (int k = 0; k < m; k++) {
                    ib[i * pitch + k] += k;
                    if (#(ba[i * pitch + k] > 118 @ sum > 200 @ ib[i * pitch + k + 1] % 16 == 0 @ ia[i] % 16 == 0)#) {
                        #(return -i; @ break; @ return sum; @ i++; @ ib[0] = 1; return 0;)#
                    }
                    sum += bb[k];
                }
            }
            return sum;
            """;

    private static final String HISTOGRAM = """
            int sum = 0;
            for (int i = 0; i < size; i++) {
                int k = ba[i] & 15, v = sa[i];
                #(ib[k] += v; @ ib[k] = v - ib[k]; @ ib[k] *= v | 1; @ ib[k] = ib[k + 1] + v; @ ib[k] += ib[k];
                        @ sum += ib[k]++; @ sum += ++ib[k]; @ ib[k] += ia[k]; @ if (ib[k] < 99) ib[k] += v;
                        @ ib[k] = (short) (ib[k] + v); @ fb[k] += fa[i]; @ ca[k] += v;
                        @ int old = ib[k]; ib[v & 15]++; ib[k] = old + v;
                        @ int old = ib[k]; for (int j = 0; j < m; j++) ib[k] = old + j;)#
                #( @ ib[v & 15] -= 3; @ ib[v & 15] ^= 3; @ ib[3] = 0; @ sum += ib[2]; @ if (v % 64 == 0) break;)#
            }
            return sum;
            """;

    private static final String HISTOGRAM_OF_EXTREMES = """
            int sum = 0;
            for (int i = 0; i < size; i++) {
                int k = ba[i] & 15, v = sa[i];
                if (#(v $ ib[k] @ !(ib[k] $ v) @ v != ib[k] @ v $ ib[k ^ 1] @ v $ ib[k] || za[i] @ v / 2 $ ib[k])#) {
                    ib[k] = #(v @ v + 1 @ i)#;
                    #( @ sum++; @ sum = i; @ lb[k] = i;)#
                }
                #( @ else sum--; @ else ib[k]--; @ else break;)#
            }
            return sum;
            """;

    private static final String SCATTER = """
            int sum = 0;
            for (int i = 0; i < size; i++) {
                int k = #(i * i % 1381 @ index[i] @ index[i] % 300 @ starts[i])#;
                #(ib[k] = i; @ ib[k] = ib[k] * 3 + i; @ ib[k] = ib[k + 1]; @ ib[k] = ia[i]; @ sum += ib[k]; ib[k] = i;
                        @ int old = ib[k]; if (old % 2 == 0) ib[k] = i; else sum += old;
                        @ int old = ib[k]; ib[k] = i; for (int j = 0; j < (old & 7); j++) sum += j;
                        @ int old = ib[k]; ib[k] = i; ic[old & 1023] = i;)#
                #( @ ib[i] = -1; @ ib[k] += 2; @ if (ba[i] > 120) break;)#
            }
            return sum;
            """;

    private static final String TRIANGLE = """
            for (int i = 0; i < n; i++) {
                for (#(int j = 0; j < i; j++ @ int j = 0; j <= i; j++ @ int j = 0; j <= i + 1; j++
                        @ int j = i - 1; j < n; j++ @ int j = i + 1; j >= 0; j-- @ int j = n; j > i; j--
                        @ int j = 0; j < n - i; j++ @ int j = 0; j < i + shift; j++)#) {
                    int width = #(n + 1 @ n - 1 @ pitch)#;
                    ib[i * width + j] = #(ib[j * width + i] @ ib[j * width + i + 1] @ ib[j * (width + 1) + i]
                            @ ib[j * width + j] @ ia[j * width + i])# + 1;
                }
                #( @ ib[i * (n + 2)] *= 3; @ ib[i * (n + 2) + 1] *= 3; @ ib[i * (n + 1)] *= 3;
                        @ for (int j = i; j < n; j++) ib[j * (n + 1) + i] *= 3;
                        @ for (int j = i; j < n; j++) ib[i * (n + 1) + j] += ib[j * (n + 1) + i];)#
            }
            return 0;
            """;

    private static final String PROMOTION = """
            for (int i = 0; i < size; i++) {
                for (int k = 0; k < #(m @ ba[i] % 4)#; k++) {
                    #( @ if (za[k]) continue; @ if (za[k]) break; @ if (ba[i + k] > 124) return i;)#
                    #(ib[i] += ic[k]; @ ib[i] += ia[i]; @ sa[i] = (short) (sa[i] / 2 * 9 + k); @ ib[i] += ic[index[i]];
                            @ ib[i * 2] += ib[i * 2 + (k & 1)]; @ ib[i * 2] += k; ib[i * 2 + (k & 1)] *= 3;)#
                }
            }
            return 0;
            """;

    private static final String CURSOR = """
            int at = shift;
            for (int i = 0; i < n; i++) {
                for (int k = 0; k < #(m @ i @ m + i % 2)#; k #(++ @ += step)#) {
                    #( @ if (za[k]) continue; @ if (za[i + k]) break;)#
                    ib[at++] = i;
                }
                #( @ at--; @ at -= step; @ if (za[i]) at++;)#
            }
            return at;
            """;

    private static final String TEMPORARY_ARRAYS = """
            int[] outer = new int[40];
            for (int i = 0; i < size; i++) {
                int[] t = #(new int[40] @ new int[8] @ new int[8 + (i & 31)] @ new int[shift + 4])#;
                for (int k = 0; k < m; k++) {
                    #( @ t = t.clone(); @ if (za[k]) t = new int[40];)#
                    int[] u = #(t @ za[k] ? t : new int[8] @ outer)#;
                    u[ba[i + k] & 7] += k + 1;
                }
                #( @ System.arraycopy(t, 0, t, 1, m); @ System.arraycopy(t, 1, t, 0, m);
                        @ System.arraycopy(ia, i + 1, t, 0, m); @ System.arraycopy(t, 0, ic, i * 4, m);)#
                ib[i] = t[1] * 31 + t[i & 7];
            }
            return outer[3];
            """;

    static final List<String> ALL = List.of(BEST_VALUE, BEST_FLOAT, PLACE_OF_BEST, BEST_IN_INNER_LOOP, TWO_CONTESTS,
            REDUCTION, FLAG, LAST_VALUE, SETTLING, SEARCH, HISTOGRAM, HISTOGRAM_OF_EXTREMES, SCATTER, TRIANGLE,
            PROMOTION, CURSOR, TEMPORARY_ARRAYS);

    private Shapes() {}
}
