object Shapes extends App {
  sealed trait Shape
  case class Circle(radius: Double) extends Shape
  case class Box(width: Int, height: Int) extends Shape
  def area(shape: Shape) = shape match {
    case Circle(r) => math.Pi * r * r
    case Box(w, h) => w.toDouble * h
  }
  println(List(Circle(1), Box(2, 3)).map(area).zipWithIndex.toMap)
  println((1 to 1000).par.map(_ * 2).sum)
}
