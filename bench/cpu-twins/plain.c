// What an automatic paralleliser is given: no schedule, but no bounds checks, rows of pointers or aliasing either.

#include "bench/cpu-twins/plain.h"

#include <math.h>

void plain_heat_sweep(long n, long pitch, ROWS(double, from), ROWS(double, to)) {
  for (long y = 1; y < n - 1; y++)
    for (long x = 1; x < n - 1; x++) {
      double around = from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1];
      to[y][x] = from[y][x] + 0.21 * (around - 4 * from[y][x]);
    }
}

void plain_cavity(long rows, long columns, long steps, long pitch, ROWS(double, ez), ROWS(double, hx), ROWS(double, hy),
                  ROWS(double, response)) {
  for (long step = 0; step < steps; step++) {
    for (long i = 0; i < rows; i++)
      for (long j = 0; j < columns - 1; j++) hx[i][j] -= 0.5 * (ez[i][j + 1] - ez[i][j]);
    for (long i = 0; i < rows - 1; i++)
      for (long j = 0; j < columns; j++) hy[i][j] += 0.5 * (ez[i + 1][j] - ez[i][j]);
    for (long i = 1; i < rows - 1; i++)
      for (long j = 1; j < columns - 1; j++)
        ez[i][j] += response[i][j] * ((hy[i][j] - hy[i - 1][j]) - (hx[i][j] - hx[i][j - 1]));
    ez[rows / 2][columns / 3] += fabs((double)(step % 40 - 20)) * 0.1 - 1;
  }
}

void plain_lu(long n, long pitch, ROWS(double, a), int* restrict swaps) {
  for (long k = 0; k < n; k++) {
    long largest = k;
    for (long i = k + 1; i < n; i++)
      if (fabs(a[i][k]) > fabs(a[largest][k])) largest = i;
    swaps[k] = largest;
    for (long j = 0; j < n; j++) {
      double entry = a[largest][j];
      a[largest][j] = a[k][j];
      a[k][j] = entry;
    }
    for (long i = k + 1; i < n; i++) {
      double multiplier = a[i][k] / a[k][k];
      a[i][k] = multiplier;
      for (long j = k + 1; j < n; j++) a[i][j] -= multiplier * a[k][j];
    }
  }
}

void plain_gram_schmidt(long rows, long columns, long pitch, ROWS(double, basis), ROWS(double, weights)) {
  for (long done = 0; done < columns; done++) {
    double squares = 0;
    for (long i = 0; i < rows; i++) squares += basis[i][done] * basis[i][done];
    double length = sqrt(squares);
    weights[done][done] = length;
    for (long i = 0; i < rows; i++) basis[i][done] /= length;
    for (long later = done + 1; later < columns; later++) {
      double overlap = 0;
      for (long i = 0; i < rows; i++) overlap += basis[i][done] * basis[i][later];
      weights[done][later] = overlap;
      for (long i = 0; i < rows; i++) basis[i][later] -= overlap * basis[i][done];
    }
  }
}

void plain_triangular(long n, long m, long pitch, ROWS(double, lower), ROWS(double, b)) {
  for (long i = n - 1; i >= 0; i--)
    for (long j = 0; j < m; j++) {
      double sum = 0;
      for (long k = 0; k <= i; k++) sum += lower[i][k] * b[k][j];
      b[i][j] = sum;
    }
}

void plain_rank_update(long n, long rank, long pitch, ROWS(double, scatter), ROWS(double, batch)) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j <= i; j++) {
      double product = 0;
      for (long k = 0; k < rank; k++) product += batch[i][k] * batch[j][k];
      scatter[i][j] = 0.9 * scatter[i][j] + 0.1 * product;
    }
}

void plain_column_product(long m, long inner, long n, long pitch, ROWS(double, left), ROWS(double, right),
                          ROWS(double, product), double* restrict column) {
  for (long j = 0; j < n; j++) {
    for (long k = 0; k < inner; k++) column[k] = right[k][j];
    for (long i = 0; i < m; i++) {
      double sum = 0;
      for (long k = 0; k < inner; k++) sum += left[i][k] * column[k];
      product[i][j] = sum;
    }
  }
}

void plain_solve_rows(long n, long pitch, ROWS(double, from), ROWS(double, to), ROWS(double, rate),
                      ROWS(double, ratio)) {
  for (long y = 1; y < n - 1; y++) {
    for (long x = 1; x < n - 1; x++) {
      double r = rate[y][x];
      double known = from[y][x] + r * (from[y - 1][x] - 2 * from[y][x] + from[y + 1][x]);
      double inverse = 1 / (1 + 2 * r - r * ratio[y][x - 1]);
      ratio[y][x] = r * inverse;
      to[y][x] = (known + r * to[y][x - 1]) * inverse;
    }
    for (long x = n - 2; x >= 1; x--) to[y][x] += ratio[y][x] * to[y][x + 1];
  }
}

void plain_solve_columns(long n, long pitch, ROWS(double, from), ROWS(double, to), ROWS(double, rate),
                         ROWS(double, ratio)) {
  for (long x = 1; x < n - 1; x++) {
    for (long y = 1; y < n - 1; y++) {
      double r = rate[y][x];
      double known = from[y][x] + r * (from[y][x - 1] - 2 * from[y][x] + from[y][x + 1]);
      double inverse = 1 / (1 + 2 * r - r * ratio[y - 1][x]);
      ratio[y][x] = r * inverse;
      to[y][x] = (known + r * to[y - 1][x]) * inverse;
    }
    for (long y = n - 2; y >= 1; y--) to[y][x] += ratio[y][x] * to[y + 1][x];
  }
}

void plain_correlation(long observations, long n, long pitch, ROWS(double, table), ROWS(double, result)) {
  for (long v = 0; v < n; v++) {
    double total = 0, squares = 0;
    for (long o = 0; o < observations; o++) total += table[o][v];
    double mean = total / observations;
    for (long o = 0; o < observations; o++) {
      table[o][v] -= mean;
      squares += table[o][v] * table[o][v];
    }
    double length = sqrt(squares);
    for (long o = 0; o < observations; o++) table[o][v] /= length;
  }
  for (long a = 0; a < n; a++) {
    result[a][a] = 1;
    for (long b = a + 1; b < n; b++) {
      double sum = 0;
      for (long o = 0; o < observations; o++) sum += table[o][a] * table[o][b];
      result[a][b] = sum;
      result[b][a] = sum;
    }
  }
}

void plain_apply_normal(long rows, long columns, long pitch, ROWS(double, a), const double* restrict x,
                        double* restrict y) {
  for (long j = 0; j < columns; j++) y[j] = 0;
  for (long i = 0; i < rows; i++) {
    double along = 0;
    for (long j = 0; j < columns; j++) along += a[i][j] * x[j];
    for (long j = 0; j < columns; j++) y[j] += along * a[i][j];
  }
}

double plain_gradient(long count, long features, long pitch, ROWS(double, samples), const double* restrict labels,
                      const double* restrict weights, double* restrict slope) {
  double loss = 0;
  for (long s = 0; s < count; s++) {
    double score = 0;
    for (long f = 0; f < features; f++) score += weights[f] * samples[s][f];
    double error = 0.5 + 0.5 * score / sqrt(1 + score * score) - labels[s];
    loss += error * error;
    for (long f = 0; f < features; f++) slope[f] += error * samples[s][f];
  }
  return loss;
}

void plain_water_step(long n, long pitch, ROWS(struct Cell, pond), ROWS(struct Cell, outflow)) {
  for (long y = 1; y < n - 1; y++)
    for (long x = 1; x < n - 1; x++) {
      struct Cell* lost = &outflow[y][x];
      lost->depth = lost->flow_x = lost->flow_y = 0;
      add_face(lost, &pond[y][x], &pond[y][x - 1], -1, 0);
      add_face(lost, &pond[y][x], &pond[y][x + 1], 1, 0);
      add_face(lost, &pond[y][x], &pond[y - 1][x], 0, -1);
      add_face(lost, &pond[y][x], &pond[y + 1][x], 0, 1);
    }
  for (long y = 1; y < n - 1; y++)
    for (long x = 1; x < n - 1; x++) {
      pond[y][x].depth -= 0.5 * 0.04 * outflow[y][x].depth;
      pond[y][x].flow_x -= 0.5 * 0.04 * outflow[y][x].flow_x;
      pond[y][x].flow_y -= 0.5 * 0.04 * outflow[y][x].flow_y;
    }
}

static void smooth(long n, long pitch, double u[restrict][n][pitch], double spare[restrict][n][pitch],
                   double source[restrict][n][pitch], double* restrict cross) {
  for (long z = 1; z < n - 1; z++)
    for (long y = 1; y < n - 1; y++) {
      for (long x = 0; x < n; x++) cross[x] = u[z - 1][y][x] + u[z + 1][y][x] + u[z][y - 1][x] + u[z][y + 1][x];
      for (long x = 1; x < n - 1; x++) {
        double faces = cross[x] + u[z][y][x - 1] + u[z][y][x + 1];
        double edges = cross[x - 1] + cross[x + 1] + u[z - 1][y - 1][x] + u[z - 1][y + 1][x] + u[z + 1][y - 1][x] +
                       u[z + 1][y + 1][x];
        double balanced = (2 * faces + edges + source[z][y][x]) * (1.0 / 24);
        spare[z][y][x] = u[z][y][x] + 0.8 * (balanced - u[z][y][x]);
      }
    }
}

void plain_smooth(long n, long pitch, void* restrict u, void* restrict spare, void* restrict source,
                  double* restrict cross) {
  smooth(n, pitch, u, spare, source, cross);
}

void plain_dense(long n, long pitch, ROWS(float, weights), const float* restrict in, float* restrict out) {
  for (long o = 0; o < n; o++) {
    float sum = 0;
    for (long i = 0; i < n; i++) sum += weights[o][i] * in[i];
    out[o] = sum / (1 + fabsf(sum));
  }
}

void plain_filter(const float* restrict in, long width, long height, const float* restrict mask, long taps,
                  float* restrict out) {
  long out_width = width - taps + 1, in_row = 0, out_row = 0;
  for (long y = 0; y + taps <= height; y++) {
    for (long x = 0; x < out_width; x++) out[out_row + x] = 0;
    long tap = 0;
    for (long dy = 0; dy < taps; dy++)
      for (long dx = 0; dx < taps; dx++) {
        float weight = mask[tap++];
        long read = in_row + dy * width + dx, end = read + out_width, write = out_row;
        while (read < end) out[write++] += weight * in[read++];
      }
    in_row += width;
    out_row += out_width;
  }
}

void plain_knapsack(long items, long capacity, long pitch, ROWS(int, best), const int* restrict weights,
                    const int* restrict values) {
  for (long item = 0; item < items; item++)
    for (long room = 0; room <= capacity; room++) {
      int without = best[item][room];
      if (weights[item] > room) {
        best[item + 1][room] = without;
      } else {
        int with = best[item][room - weights[item]] + values[item];
        best[item + 1][room] = with > without ? with : without;
      }
    }
}
