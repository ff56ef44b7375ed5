import java.util.List;

/**
 * Imperfect nests, by the transformation that they call for, in the notation of {@link Nest}. A hole
 * {@code #(a @ b @ c)#} holds what the transformation needs there, and then near misses. Any choice of
 * <code>{a | b}</code> is as good as the others.
 */
final class NestShapes {
    record Shape(String kind, String text) {}

    static final List<Shape> ALL = List.of(
            new Shape("scratch", """
                    A[n,p] B[p,m] C[n,m] S[p]
                    any j = 0 : m
                      #( @ C[0, j] = S[0] @ if B[0, j] > 0: continue)#
                      {for|for|down} k = #(0 : p @ 1 : p @ 0 : p - 1 @ 0 : Math.min(j, p) @ 0 : p - j % 2)#
                        #(S[k] = B[k, j] @ S[k] += B[k, j] @ if B[k, j] > 0: S[k] = B[k, j] @ S[k / 2] = B[k, j])#
                      any i = 0 : n
                        var sum = 0
                        for k = 0 : #(p @ p + 1)#
                          sum += A[i, k] * S[#(k @ k + 1 @ 0)#]
                        C[i, j] {=|+=} sum
                      #( @ S[0] = C[0, j] @ B[0, j + 1] = S[0] @ if S[0] > 0: break)#
                    """),
            new Shape("scratch", """
                    A[n,m] B[n,m] C[n,m] S[m] T[m]
                    any i = 0 : n
                      #(S[0] = A[i, 0] @ @ if A[i, 0] > 0: S[0] = A[i, 0] @ S[1] = A[i, 0])#
                      T[0] = B[i, 0]
                      #(for @ down)# j = #(1 @ 2)# : m
                        var scale = K / (2 + S[#(j - 1 @ j @ j + 1)#] * A[i, j])
                        S[j] = scale ~ B[i, j]
                        T[j] = (B[i, j] - T[j - 1]) * scale
                      C[i, m - 1] = T[#(m - 1 @ m)#]
                      down j = 0 : m - 1
                        C[i, j] = T[j] - S[j] * C[#(i @ i + 1)#, j + 1]
                    """),
            new Shape("scratch", """
                    A[n,p] B[p,m] C[n,m] S[m]
                    var last = K
                    any i = 0 : n
                      #(if true @ if i % 3 == 0 @ if A[i, 0] > 0)#
                        for j = 0 : #(m @ m - 1)#
                          S[j] = 0
                      for k = 0 : {p|p|Math.min(i, p)}
                        var scale = A[i, k]
                        any j = 0 : m
                          S[j] += scale * B[k, j]
                      for j = 0 : m
                        C[i, j] = S[#(j @ m - 1 - j @ j + 1)#]
                      { | last = S[0]}
                      #( @ S[m] += last @ A[i + 1, 0] = S[0])#
                    """),
            new Shape("scratch", """
                    A[n,n] B[n,n] S[n]
                    #(any @ down)# i = 0 : n
                      for j = {0 : i + 1|0 : n}
                        S[j] = A[i, j] ~ K
                      #(if true @ if A[i, i] > 0)#
                        for j = 0 : #(i + 1 @ i + 2 @ n)#
                          B[i, j] = S[j] ~ S[#(i - j @ i + 1 @ n - 1)#]
                    """),
            new Shape("scratch", """
                    X[q,n,m] Y[q,n,m] S[m] T[2]
                    any h = 0 : q
                      #( @ T[1] = X[h, 0, 0])#
                      any i = 0 : n
                        T[0] = #(0 @ T[1] @ T[0] * K)#
                        {if true|if true|if X[h, i, 0] > 0}
                          for j = 0 : #(m @ Math.min(m, (int) X[h, i, 0] & 7))#
                            S[j] = X[h, i, j] * X[h, i, j]
                            T[0] += S[j]
                          for j = 0 : m
                            Y[h, i, j] = S[j] ~ T[0]
                    """),
            new Shape("distribution", """
                    A[n,m] U[m] V[n] W[m]
                    var loss = 0
                    var error = K
                    for i = 0 : n
                      var score = #(0 @ error @ loss * K)#
                      for j = 0 : m
                        score += #(U[j] @ W[j])# * A[i, j]
                      error = {score|Math.abs(score)|Math.max(score, 0)} - V[i]
                      loss {+=|+=|-=} error * error
                      #( @ if error > 0: continue @ if loss > 2: break @ V[i + 1] = error)#
                      any j = 0 : m
                        W[#(j @ j + i % 2 @ j / 2)#] += #(error @ loss @ W[0])# * A[i, j]
                        #( @ A[i + 1, j] = W[j] @ U[j] -= error * K @ error *= K)#
                    """),
            new Shape("distribution", """
                    A[n,m] B[n,m] U[n] V[n]
                    var total = K
                    for i = 1 : n
                      U[i] = U[i - 1] * K + #(V[i] @ B[i - 1, 0] @ total)#
                      any j = 0 : m
                        B[i, j] = A[i, j] ~ U[#(i @ i - 1 @ i + 1)#]
                      {total += B[i, 0]|V[i] = B[i, m - 1]|total = total * K + B[i, 0]}
                      #( @ U[i] = total @ A[i + 1, 0] = total)#
                    """),
            new Shape("distribution", """
                    A[n,m] R[2] U[n] V[m]
                    var total = 0
                    int count = 0
                    for i = 0 : n
                      var sum = 0
                      for j = {0 : m|0 : Math.min(i, m)|i % 3 : m}
                        sum += A[i, j] * #(V[j] @ R[0] @ total)#
                      {total += sum|R[0] += sum|R[1] = Math.max(R[1], sum)|if sum > 0: total += sum}
                      { | if sum < 0: count += 1}
                      U[#(i @ count)#] = #(sum @ total @ R[0])#
                    """),
            new Shape("distribution", """
                    A[n,m] B[m,m] U[m]
                    for i = 0 : n
                      for j = 0 : m
                        U[j] += A[i, j]
                        for k = {0 : j + 1|j : m|0 : m}
                          B[j, k] += A[i, j] * #(A[i, k] @ U[k] @ B[k, j])#
                          #( @ B[k, j] = B[j, k] @ A[i, k] *= K)#
                    """),
            new Shape("interchange", """
                    A[n,m] U[n] V[m]
                    for i = 0 : n
                      {var scale = U[i]|var scale = U[i] * K|var scale = A[i, 0]}
                      {if true|if true|if scale > 0}
                        any j = #(0 : m @ i % 2 : m @ 0 : Math.min(m, (int) V[0] & 15))#
                          V[j] = V[#(j @ j + 1 @ 0 @ m - 1 - j)#] * K + scale * A[i, j]
                      #( @ U[i + 1] = V[0] @ V[0] = 0)#
                    """),
            new Shape("interchange", """
                    A[n,m] B[n,m]
                    for i = 1 : n
                      any j = 1 : m - 1
                        A[i, j] = A[i - 1, #(j @ j + 1 @ j - 1 @ 1)#] * K ~ B[i, j]
                        #( @ B[i + 1, j - 1] = A[i, j] @ B[i - 1, j + 1] = A[i, j] @ if A[i, j] > 0: break)#
                    """),
            new Shape("interchange", """
                    A[n,p] B[p,m] C[n,m]
                    for k = 0 : p
                      any i = 0 : n
                        var scale = #(A[i, k] @ C[i, 0] @ C[0, 0])#
                        any j = {0 : m|0 : m|0 : Math.min(i + 1, m)}
                          C[i, j] {+=|-=} scale * #(B[k, j] @ C[0, j] @ C[i + 1, j + 1])#
                    """),
            new Shape("interchange", """
                    A[n,n] B[n,m]
                    {for|down} i = 0 : n
                      for k = {0 : i|i + 1 : n}
                        any j = 0 : m
                          B[i, j] -= A[i, k] * B[k, #(j @ j + 1 @ 0)#] * K
                      any j = 0 : #(m @ m - 1)#
                        B[i, j] /= 2 + #(A[i, i] @ B[i, 0])#
                    """),
            new Shape("interchange", """
                    A[n,m] B[n,m] U[p]
                    any i = 0 : n
                      for j = 0 : m
                        B[i, j] = 0
                      int tap = 0
                      for h = 0 : q
                        for k = 0 : Math.min(p / q, 2)
                          var weight = U[tap]
                          tap += #(1 @ (int) weight & 1)#
                          for j = 0 : m - q
                            B[i, #(j @ j + k)#] += weight * #(A @ B)#[i, j + h]
                    """),
            new Shape("fusion", """
                    A[n,m] B[n,m] U[m] V[m]
                    for i = 0 : n
                      for j = 0 : m
                        U[j] = U[j] * K + A[i, j]
                      #( @ U[0] = V[1] @ V[0] += K)#
                      #(for @ down)# j = #(0 : m @ 0 : m - 1 @ 1 : m @ 0 : m + 1 @ 0 : Math.min(i, m))#
                        V[j] {+=|-=} U[#(j @ j + 1 @ m - 1 - j @ 0)#] * B[i, j]
                      for j = 0 : m
                        B[i, j] = V[#(j @ j + 1)#] ~ U[j]
                    """),
            new Shape("fusion", """
                    A[n,m] B[n,m] C[n,m]
                    any i = 0 : n
                      var scale = A[i, 0]
                      for j = 1 : m
                        B[i, j] = A[i, j] * scale
                        #( @ scale = B[i, j] @ scale += A[i, j])#
                      for j = 1 : #(m @ m - 1 @ Math.min(m, p))#
                        C[i, j] = B[i, #(j @ j - 1 @ j + 1)#] ~ scale
                        #( @ A[i, j + 1] = K @ A[i, j - 1] = K)#
                    """),
            new Shape("fusion", """
                    A[n,m] U[m] S[m]
                    for i = 1 : n
                      for j = 0 : m
                        S[j] = K / (2 + A[i - 1, #(j @ j + 1)#] * S[j])
                      for j = 0 : #(m @ m - i % 2)#
                        A[i, j] = (A[i, j] - U[j]) * S[j]
                    down i = 0 : n - 1
                      for j = 0 : m
                        A[i, j] -= S[j] * A[i + 1, #(j @ j + 1)#]
                    """),
            new Shape("packing", """
                    A[n,p] B[m,p] C[n,m]
                    any i = 0 : n
                      any j = 0 : m
                        var sum = {0|C[i, j]}
                        for k = 0 : #(p @ p + j % 2 @ Math.min(p, j))#
                          {sum += |sum -= |if A[i, k] > 0: sum += }A[i, k] * B[j, k]
                        C[i, j] = sum
                      #( @ B[0, 0] = C[i, 0] @ A[i + 1, 0] = C[i, 0])#
                    """),
            new Shape("packing", """
                    A[n,p] C[n,n]
                    any i = 0 : n
                      { | C[i, i] = 1}
                      for j = #({0 : i|i + 1 : n|i : n} @ 0 : n @ 0 : Math.min(n, i + 2))#
                        var sum = 0
                        for k = 0 : p
                          sum += A[i, k] * A[j, k]
                        C[i, j] = sum
                        C[#(j, i @ j, i + 1)#] #(= @ +=)# sum
                        #( @ A[j, 0] = sum)#
                    """),
            new Shape("packing", """
                    X[q,n,p] B[p,m] Y[q,n,m]
                    any h = 0 : q
                      any j = 0 : m
                        any i = 0 : n
                          Y[h, i, j] {= 0|*= K}
                          for k = 0 : p
                            Y[h, i, j] += X[h, i, k] * #(B[k, j] @ Y[0, i, j] @ Y[h, 0, 0])#
                    """),
            new Shape("wavefront", """
                    A[n,m] B[n,m]
                    var change = 0
                    for h = 0 : {q|1}
                      {for|for|down} i = 1 : n - 1
                        {for|for|down} j = 1 : m - 1
                          var across = A[i, j - 1] + A[i, #(j + 1 @ m - 1 - j)#]
                          var next = K * (across + A[i - 1, #(j @ j + 1 @ j + 2 @ m - 2)#] + A[i + 1, #(j @ j - 1)#])
                          #({ | change = Math.max(change, next - A[i, j])} @ change += next @ next += change * K)#
                          A[i, j] = next ~ B[i, j]
                          #( @ change = next @ if next > K: break)#
                    """),
            new Shape("wavefront", """
                    A[n,m] U[n] V[m]
                    for i = 1 : n
                      #({ | A[i, 0] = i} @ A[i, 0] = A[i - 1, m - 1] @ V[1] = A[i - 1, m - 1])#
                      for j = #(1 : m @ 1 : Math.min(i, m) @ 1 + i % 3 : m)#
                        var cost = {U[i] > V[j] ? 1 : 0|U[i] * V[j]}
                        var best = Math.min(A[i - 1, j], A[i, j - 1]) + 1
                        A[i, j] = Math.min(best, A[i - 1, #(j - 1 @ j + 1 @ j / 2 @ m - j)#] + cost)
                      #( @ U[i + 1] = A[i, m - 1])#
                    """),
            new Shape("wavefront", """
                    X[q,n,m] U[m]
                    for h = 0 : q
                      for i = 1 : n
                        var left = #(X[h, i, 0] @ X[h, i - 1, m - 1])#
                        for j = 1 : m
                          {left = X[h, i, j - 1]| }
                          left = K * (left + {X[h, i - 1, j]|U[j]}) + X[#(h @ 0)#, i - 1, #(j - 1 @ j + 1)#]
                          X[h, i, j] = left
                          U[#(j @ j - 1 @ j + 1)#] = left
                    """),
            new Shape("sweeps", """
                    A[n,m] B[n,m] C[n,m]
                    for h = 0 : q
                      any i = 0 : n
                        any j = 0 : m - 1
                          B[i, j] -= K * (A[i, j + 1] - #(A[i, j] @ B[i + 1, j])#)
                      any i = 0 : n - 1
                        any j = 0 : m
                          C[i, j] += K * (A[i + 1, j] - A[i, j])
                      any i = 1 : n - 1
                        any j = 1 : m - 1
                          A[i, j] += C[i, j] - C[i - 1, j] - B[i, j] + #(B[i, j - 1] @ A[i - 1, j + 1])#
                      { | A[n / 2, m / 3] += h | exchange B C}
                    """),
            new Shape("sweeps", """
                    A[n,n] U[n]
                    for k = 0 : n
                      { | | swap A k n-1}
                      any i = #(k + 1 @ k @ 0)# : n
                        var scale = A[i, k] / (2 + A[k, k])
                        A[i, k] = scale
                        any j = #(k + 1 @ k @ 0)# : n
                          A[i, j] -= scale * A[k, j]
                        { | U[i] -= scale * U[k]}
                        #( @ swap A i k)#
                    """),
            new Shape("sweeps", """
                    A[n,m] B[n,m]
                    for h = 0 : q
                      any i = 1 : n - 1
                        any j = 1 : m - 1
                          {if true|if (i + j + h) % 2 == 0|if A[i, j] > 0}
                            #(B @ A)#[i, j] = K * (A[i - 1, j] + A[i + 1, j] ~ A[i, j - 1] ~ A[i, j + 1])
                      exchange A B
                    """),
            new Shape("sweeps", """
                    A[n,m] B[n,n]
                    for k = 0 : n
                      any i = #(k + 1 @ k)# : n
                        var dot = 0
                        for j = 0 : m
                          dot += A[k, j] * A[#(i @ i + 1)#, j]
                        B[k, i] = dot
                        any j = 0 : m
                          A[i, j] -= K * dot * A[k, j]
                    """));

    private NestShapes() {}
}
