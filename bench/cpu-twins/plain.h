// The kernels of test_classes/numerics in plain C, loop for loop as the Java has them. A matrix is one block with rows
// `pitch` apart.

#pragma once

#ifdef __cplusplus
#define ROWS(type, name) void* name
extern "C" {
#else
#define ROWS(type, name) type name[restrict][pitch]
#endif

struct Cell {
  double depth, flow_x, flow_y;
};

static inline __attribute__((always_inline)) void add_face(struct Cell* outflow, const struct Cell* in,
                                                           const struct Cell* out, double nx, double ny) {
  double across = in->flow_x * nx + in->flow_y * ny, beyond = out->flow_x * nx + out->flow_y * ny;
  double speed_in = across / in->depth, speed_out = beyond / out->depth;
  double pressure = 0.5 * 9.81 * (in->depth * in->depth + out->depth * out->depth);
  outflow->depth += across + beyond - 5 * (out->depth - in->depth);
  outflow->flow_x += speed_in * in->flow_x + speed_out * out->flow_x + pressure * nx - 5 * (out->flow_x - in->flow_x);
  outflow->flow_y += speed_in * in->flow_y + speed_out * out->flow_y + pressure * ny - 5 * (out->flow_y - in->flow_y);
}

void plain_heat_sweep(long n, long pitch, ROWS(double, from), ROWS(double, to));
void plain_cavity(long rows, long columns, long steps, long pitch, ROWS(double, ez), ROWS(double, hx), ROWS(double, hy),
                  ROWS(double, response));
void plain_lu(long n, long pitch, ROWS(double, a), int* swaps);
void plain_gram_schmidt(long rows, long columns, long pitch, ROWS(double, basis), ROWS(double, weights));
void plain_triangular(long n, long m, long pitch, ROWS(double, lower), ROWS(double, b));
void plain_rank_update(long n, long rank, long pitch, ROWS(double, scatter), ROWS(double, batch));
void plain_column_product(long m, long inner, long n, long pitch, ROWS(double, left), ROWS(double, right),
                          ROWS(double, product), double* column);
void plain_solve_rows(long n, long pitch, ROWS(double, from), ROWS(double, to), ROWS(double, rate),
                      ROWS(double, ratio));
void plain_solve_columns(long n, long pitch, ROWS(double, from), ROWS(double, to), ROWS(double, rate),
                         ROWS(double, ratio));
void plain_correlation(long observations, long n, long pitch, ROWS(double, table), ROWS(double, result));
void plain_apply_normal(long rows, long columns, long pitch, ROWS(double, a), const double* x, double* y);
double plain_gradient(long count, long features, long pitch, ROWS(double, samples), const double* labels,
                      const double* weights, double* slope);
void plain_water_step(long n, long pitch, ROWS(struct Cell, pond), ROWS(struct Cell, outflow));
void plain_smooth(long n, long pitch, void* u, void* spare, void* source, double* cross);
void plain_dense(long n, long pitch, ROWS(float, weights), const float* in, float* out);
void plain_filter(const float* in, long width, long height, const float* mask, long taps, float* out);
void plain_knapsack(long items, long capacity, long pitch, ROWS(int, best), const int* weights, const int* values);

#ifdef __cplusplus
}
#endif
