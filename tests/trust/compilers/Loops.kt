// The loops that Kotlin writes, for scripts/check-foreign-code.
class Particle(var x: Double, val speed: Double)

fun until(a: IntArray) {
    for (i in 0 until a.size) a[i] = i * 3
}

fun closedRange(a: IntArray, last: Int) {
    for (i in 1..last) a[i] += i
}

fun downward(a: IntArray) {
    for (i in a.size - 1 downTo 0) a[i] = a[i] xor i
}

fun stepped(a: IntArray) {
    for (i in 0 until a.size step 2) a[i] = -a[i]
}

fun elements(a: IntArray): Long {
    var sum = 0L
    for (x in a) sum += x
    return sum
}

fun inlined(a: IntArray, out: IntArray) = a.forEachIndexed { i, x -> out[i] = maxOf(x, i) }

fun rows(grid: Array<DoubleArray>) {
    for (i in grid.indices) for (j in grid[i].indices) grid[i][j] = Math.sqrt(i + j * 0.5)
}

fun objects(particles: List<Particle>) {
    for (p in particles) p.x += p.speed
}

fun main() {
    val a = IntArray(1000)
    val out = IntArray(a.size)
    until(a)
    closedRange(a, a.size - 1)
    downward(a)
    stepped(a)
    inlined(a, out)
    val grid = Array(40) { DoubleArray(30) }
    rows(grid)
    val particles = List(500) { Particle(1.0, it * 0.25) }
    objects(particles)
    println("${elements(a)} ${elements(out)} ${grid.contentDeepHashCode()} ${particles.map { it.x }.hashCode()}")
}
