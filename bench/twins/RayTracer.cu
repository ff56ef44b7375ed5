struct Vec3 {
  double x, y, z;

  __device__ Vec3 operator+(Vec3 o) const { return {x + o.x, y + o.y, z + o.z}; }
  __device__ Vec3 operator-(Vec3 o) const { return {x - o.x, y - o.y, z - o.z}; }
  __device__ Vec3 operator*(double k) const { return {x * k, y * k, z * k}; }
  __device__ double dot(Vec3 o) const { return x * o.x + y * o.y + z * o.z; }
  __device__ Vec3 unit() const { return *this * (1 / sqrt(dot(*this))); }
};

struct Sphere {
  Vec3 centre, colour;
  double radius, shine;

  __device__ double distance(Vec3 origin, Vec3 direction) const {
    Vec3 offset = centre - origin;
    double along = offset.dot(direction);
    double discriminant = along * along - offset.dot(offset) + radius * radius;
    if (discriminant < 0) return INFINITY;
    double t = along - sqrt(discriminant);
    return t > 1e-6 ? t : INFINITY;
  }
};

__device__ bool in_shadow(const Sphere* scene, int spheres, Vec3 point, Vec3 sun) {
  for (int s = 0; s < spheres; s++) {
    if (scene[s].distance(point, sun) < INFINITY) return true;
  }
  return false;
}

__device__ Vec3 trace(const Sphere* scene, int spheres, Vec3 origin, Vec3 direction) {
  Vec3 sun = Vec3{-1, 2, -1.5}.unit();
  Vec3 colour = {0, 0, 0};
  double weight = 1;
  for (int bounce = 0; bounce < 3; bounce++) {
    int hit = -1;
    double nearest = INFINITY;
    for (int s = 0; s < spheres; s++) {
      double t = scene[s].distance(origin, direction);
      if (t < nearest) {
        nearest = t;
        hit = s;
      }
    }
    if (hit < 0) return colour + Vec3{0.5, 0.7, 0.9} * (weight * (0.7 + 0.3 * direction.y));
    origin = origin + direction * nearest;
    Vec3 normal = (origin - scene[hit].centre).unit();
    double light = in_shadow(scene, spheres, origin, sun) ? 0.1 : 0.1 + fmax(0.0, normal.dot(sun));
    colour = colour + scene[hit].colour * (weight * light * (1 - scene[hit].shine));
    weight *= scene[hit].shine;
    direction = direction - normal * (2 * direction.dot(normal));
  }
  return colour;
}

__device__ int channel(double value) { return (int)(255 * fmin(1.0, value)); }

extern "C" __global__ void render(const Sphere* __restrict__ scene, int spheres, int* __restrict__ pixels, int width,
                                  int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  Vec3 direction = Vec3{x - 0.5 * width, 0.5 * height - y, (double)width}.unit();
  Vec3 colour = trace(scene, spheres, {0, 0, -9}, direction);
  pixels[y * width + x] = channel(colour.x) << 16 | channel(colour.y) << 8 | channel(colour.z);
}
