// The loops that Scala writes, for scripts/check-foreign-code. A `for` is a call of a loop in its library.
final class Particle(var x: Double, val speed: Double)

object Loops {
  def counted(a: Array[Int]): Unit = {
    var i = 0
    while (i < a.length) { a(i) = i * 3; i += 1 }
  }

  @scala.annotation.tailrec
  def recursive(a: Array[Int], i: Int, sum: Long): Long = if (i >= a.length) sum else recursive(a, i + 1, sum + a(i))

  def rows(grid: Array[Array[Double]]): Unit = {
    var i = 0
    while (i < grid.length) {
      var j = 0
      while (j < grid(i).length) { grid(i)(j) = math.sqrt(i + j * 0.5); j += 1 }
      i += 1
    }
  }

  def objects(particles: Array[Particle]): Unit = {
    var i = 0
    while (i < particles.length) { particles(i).x += particles(i).speed; i += 1 }
  }

  def main(args: Array[String]): Unit = {
    val a = new Array[Int](1000)
    counted(a)
    for (i <- 0 until a.length) a(i) += i
    val grid = Array.ofDim[Double](40, 30)
    rows(grid)
    val particles = Array.tabulate(500)(i => new Particle(1.0, i * 0.25))
    objects(particles)
    println(recursive(a, 0, 0) + " " + grid.map(_.sum).sum + " " + particles.map(_.x).sum)
  }
}
