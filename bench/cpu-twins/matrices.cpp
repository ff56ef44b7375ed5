// The twins that multiply or factor matrices.

#include <cmath>

#include "bench/cpu-twins/threads.hpp"
#include "bench/cpu-twins/vectors.hpp"

namespace craton::twins {
namespace {

// Adds factor[i] times row i into `to`, for each row in turn; the threads share out the columns.
void add_rows(const Matrix& a, const double* factor, double* to) {
  in_halves(0, a.columns, 32, [&](long lo, long hi) {
    long band = hi - lo > 64 ? 8 : 256;
    for (long first = 0; first < a.rows; first += band)
      for (long j = lo; j < hi; j += 32) {
        Doubles sum[4] = {load(to + j), load(to + j + 8), load(to + j + 16), load(to + j + 24)};
        for (long i = first, end = std::min(a.rows, first + band); i < end; i++)
          UNROLL for (int v = 0; v < 4; v++) sum[v] += factor[i] * load(a[i] + j + v * 8);
        UNROLL for (int v = 0; v < 4; v++) store(to + j + v * 8, sum[v]);
      }
  });
}

}  // namespace

// Factors 32 columns at a time, transposed. Their updates to the rest are delayed, in order.
void pivoted_lu(const Run& run) {
  long n = run.size[0];
  JavaRandom random(103);
  Matrix original = random_matrix(random, n, n), a(n, n), strip(32, n), packed = panels(2, 32);
  std::vector<int> swaps(n);
  auto subtract = [](double* __restrict to, const double* from, double f, long lo, long hi) {
    for (long i = lo; i < hi; i++) to[i] -= f * from[i];
  };
  auto reset = [&] { a.copy(original); };
  auto compute = [&] {
    if (run.plain) return plain_lu(n, a.pitch, a[0], swaps.data());
    for (long first = 0; first < n; first += 32) {
      long width = std::min(32L, n - first);
      for (long i = first; i < n; i++)
        for (long c = 0; c < width; c++) strip[c][i] = a[i][first + c];
      for (long c = 0, k = first; c < width; c++, k++) {
        double* column = strip[c];
        long largest = k;
        double magnitude = std::fabs(column[k]);
        for (long i = k + 1; i < n; i++)
          if (std::fabs(column[i]) > magnitude) [[unlikely]]
            magnitude = std::fabs(column[largest = i]);
        swaps[k] = largest;
        for (long d = 0; d < width; d++) std::swap(strip[d][k], strip[d][largest]);
        if (largest != k) std::swap_ranges(a[k], a[k] + n, a[largest]);
        double pivot = column[k];
        for (long i = k + 1; i < n; i++) column[i] /= pivot;
        for (long d = c + 1; d < width; d++) subtract(strip[d], column, strip[d][k], k + 1, n);
      }
      for (long i = first; i < n; i++)
        for (long c = 0; c < width; c++) a[i][first + c] = strip[c][i];
      long rest = first + 32;
      share_out(rest, n, 32, [&](long j, int id) {
        for (long i = first + 1; i < rest; i++)
          for (long k = first; k < i; k++) subtract(a[i] + j, a[k] + j, a[i][k], 0, 32);
        pack(packed[id], a[first] + j, a.pitch, 32);
        for (long i = rest; i < n; i += 4) {
          Tile tile;
          tile.read(a[i] + j, a.pitch);
          tile.add<-1>(strip[0] + i, 1, strip.pitch, packed[id], 32);
          tile.write(a[i] + j, a.pitch);
        }
      });
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(a).all(swaps.data(), n); });
}

// Takes 32 columns in lock step. Each finished panel is applied to the later ones in parallel.
void gram_schmidt(const Run& run) {
  long m = run.size[0], n = run.size[1], count = (n + 31) / 32;
  JavaRandom random(104);
  Matrix original = random_matrix(random, m, n), basis(m, n), weights(n, n), packed = panels(count, m), unit(32, m);
  auto project = [&](double* panel, const double* q, double* overlaps, int first_lane) {
    Doubles sum[4] = {};
    for (long i = 0; i < m; i++) UNROLL for (int v = 0; v < 4; v++) sum[v] += q[i] * load(panel + i * 32 + v * 8);
    double lanes[32];
    std::memcpy(lanes, sum, sizeof lanes);
    std::fill_n(lanes, first_lane, 0);
    std::copy(lanes + first_lane, lanes + 32, overlaps + first_lane);
    Doubles overlap[4] = {load(lanes), load(lanes + 8), load(lanes + 16), load(lanes + 24)};
    for (long i = 0; i < m; i++) {
      double qi = q[i];
      UNROLL for (int v = 0; v < 4; v++) store(panel + i * 32 + v * 8, load(panel + i * 32 + v * 8) - overlap[v] * qi);
    }
  };
  auto reset = [&] { basis.copy(original); };
  auto compute = [&] {
    if (run.plain) return plain_gram_schmidt(m, n, basis.pitch, basis[0], weights[0]);
    share_out(0, count, 1, [&](long p, int) { pack(packed[p], basis[0] + p * 32, basis.pitch, m); });
    for (long p = 0; p < count; p++) {
      for (long c = 0, done = p * 32; c < 32 && done < n; c++, done++) {
        double *q = unit[c], *column = packed[p] + c, squares = 0;
        for (long i = 0; i < m; i++) q[i] = column[i * 32], squares += q[i] * q[i];
        double length = weights[done][done] = std::sqrt(squares);
        for (long i = 0; i < m; i++) q[i] /= length;
        for (long i = 0; i < m; i++) column[i * 32] = q[i];
        project(packed[p], q, weights[done] + p * 32, c + 1);
      }
      share_out(p, count, 1, [&](long later, int) {
        if (later == p) return unpack(packed[p], basis[0] + p * 32, basis.pitch, m);
        for (long c = 0; c < 32; c++) project(packed[later], unit[c], weights[p * 32 + c] + later * 32, 0);
      });
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(basis).all(weights); });
}

// A tile runs on over up to three zeros beyond the diagonal, which changes no bits.
void triangular_product(const Run& run) {
  long n = run.size[0], m = run.size[1], pitch = pitch_for(std::max(n, m));
  JavaRandom random(105);
  Matrix lower(n, n, pitch), b(n, m, pitch), packed = panels(2, n);
  for (long i = 0; i < n; i++)
    for (long k = 0; k <= i; k++) lower[i][k] = random.next_double() - 0.5;
  Matrix original = random_matrix(random, n, m, pitch);
  auto reset = [&] { b.copy(original); };
  auto compute = [&] {
    if (run.plain) return plain_triangular(n, m, pitch, lower[0], b[0]);
    share_out(0, m, 32, [&](long j, int id) {
      pack(packed[id], b[0] + j, pitch, n);
      for (long i = 0; i < n; i += 4) {
        Tile tile;
        tile.add(lower[i], pitch, 1, packed[id], std::min(n, i + 4));
        tile.write(b[i] + j, pitch);
      }
    });
  };
  run.measure(reset, compute, [&] { return Checksum().all(b); });
}

void rank_update(const Run& run) {
  long n = run.size[0], rank = run.size[1], pitch = pitch_for(std::max(n, rank));
  JavaRandom random(106);
  Matrix batch = random_matrix(random, n, rank, pitch), initial = random_matrix(random, n, n, pitch),
         scatter(n, n, pitch), packed = panels(2, rank);
  auto reset = [&] { scatter.copy(initial); };
  auto compute = [&] {
    if (run.plain) return plain_rank_update(n, rank, pitch, scatter[0], batch[0]);
    share_out(0, n, 32, [&](long j, int id) {
      for (long k = 0; k < rank; k++)
        for (long c = 0; c < 32; c++) packed[id][k * 32 + c] = batch[j + c][k];
      for (long i = j; i < n; i += 4) {
        Tile tile;
        double product[4][32];
        tile.add(batch[i], pitch, 1, packed[id], rank);
        tile.write(product[0], 32);
        for (long r = 0; r < 4; r++) {
          double* to = scatter[i + r] + j;
          for (long c = 0, end = std::min(32L, i + r - j + 1); c < end; c++) to[c] = 0.9 * to[c] + 0.1 * product[r][c];
        }
      }
    });
  };
  run.measure(reset, compute, [&] { return Checksum().all(scatter); });
}

void column_product(const Run& run) {
  long m = run.size[0], inner = run.size[1], n = run.size[2], pitch = pitch_for(std::max(inner, n));
  JavaRandom random(107);
  Matrix left = random_matrix(random, m, inner, pitch), right = random_matrix(random, inner, n, pitch),
         product(m, n, pitch), packed = panels(2, inner);
  auto reset = [&] { product.clear(); };
  auto compute = [&] {
    if (run.plain) return plain_column_product(m, inner, n, pitch, left[0], right[0], product[0], packed[0]);
    share_out(0, n, 32, [&](long j, int id) {
      pack(packed[id], right[0] + j, pitch, inner);
      for (long i = 0; i < m; i += 4) {
        Tile tile;
        tile.add(left[i], pitch, 1, packed[id], inner);
        tile.write(product[i] + j, pitch);
      }
    });
  };
  run.measure(reset, compute, [&] { return Checksum().all(product); });
}

void correlation(const Run& run) {
  long m = run.size[0], n = run.size[1];
  JavaRandom random(109);
  Matrix measured = random_matrix(random, m, n), table(m, n), result(n, n), packed = panels((n + 31) / 32, m);
  auto reset = [&] { table.copy(measured), result.clear(); };
  auto compute = [&] {
    if (run.plain) return plain_correlation(m, n, table.pitch, table[0], result[0]);
    share_out(0, n, 32, [&](long j, int) {
      double *panel = packed[j / 32], mean[32] = {}, length[32] = {};
      pack(panel, table[0] + j, table.pitch, m);
      for (long o = 0; o < m; o++)
        for (int c = 0; c < 32; c++) mean[c] += panel[o * 32 + c];
      for (double& value : mean) value /= m;
      for (long o = 0; o < m; o++)
        for (int c = 0; c < 32; c++) panel[o * 32 + c] -= mean[c], length[c] += panel[o * 32 + c] * panel[o * 32 + c];
      for (double& value : length) value = std::sqrt(value);
      for (long o = 0; o < m; o++)
        for (int c = 0; c < 32; c++) panel[o * 32 + c] /= length[c];
      unpack(panel, table[0] + j, table.pitch, m);
    });
    share_out(0, n, 32, [&](long j, int) {
      for (long i = j; i < n; i += 4) {
        Tile tile;
        tile.add(packed[i / 32] + i % 32, 1, 32, packed[j / 32], m);
        tile.write(result[i] + j, result.pitch);
        if (i >= j + 32)
          for (long c = 0; c < 32; c++)
            for (long r = 0; r < 4; r++) result[j + c][i + r] = result[i + r][j + c];
      }
      for (long d = j; d < j + 32; d++) result[d][d] = 1;
    });
  };
  run.measure(reset, compute, [&] { return Checksum().all(result); });
}

void power_iteration(const Run& run) {
  long m = run.size[0], n = run.size[1], iterations = run.size[2];
  JavaRandom random(110);
  Matrix a = random_matrix(random, m, n), x(1, n), y(1, n), along(1, m);
  auto reset = [&] { std::fill_n(x[0], n, 1); };
  auto compute = [&] {
    for (long iteration = 0; iteration < iterations; iteration++) {
      if (run.plain)
        plain_apply_normal(m, n, a.pitch, a[0], x[0], y[0]);
      else {
        std::fill_n(y[0], n, 0);
        in_halves(0, m, 8, [&](long lo, long hi) {
          for (long i = lo; i < hi; i += 8) store(along[0] + i, dots(a[i], a.pitch, x[0], n));
        });
        add_rows(a, along[0], y[0]);
      }
      double squares = 0;
      for (long j = 0; j < n; j++) squares += y[0][j] * y[0][j];
      for (long j = 0; j < n; j++) x[0][j] = y[0][j] / std::sqrt(squares);
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(x); });
}

void regression(const Run& run) {
  long m = run.size[0], n = run.size[1], epochs = run.size[2];
  JavaRandom random(111);
  Matrix samples = random_matrix(random, m, n, (n + 31) / 32 * 32), labels(1, m), errors(1, m), weights(1, n),
         slope(1, n), losses(1, epochs);
  for (long s = 0; s < m; s++) labels[0][s] = samples[s][0] - samples[s][1] + 0.5 > random.next_double();
  auto reset = [&] { weights.clear(); };
  auto compute = [&] {
    for (long epoch = 0; epoch < epochs; epoch++) {
      double loss = 0, *error = errors[0];
      std::fill_n(slope[0], n, 0);
      if (run.plain)
        loss = plain_gradient(m, n, samples.pitch, samples[0], labels[0], weights[0], slope[0]);
      else {
        in_halves(0, m, 8, [&](long lo, long hi) {
          for (long s = lo; s < hi; s += 8) {
            Doubles score = dots(samples[s], samples.pitch, weights[0], n);
            store(error + s, 0.5 + 0.5 * score / __builtin_elementwise_sqrt(1 + score * score) - load(labels[0] + s));
          }
        });
        add_rows(samples, error, slope[0]);
        for (long s = 0; s < m; s++) loss += error[s] * error[s];
      }
      losses[0][epoch] = loss;
      for (long f = 0; f < n; f++) weights[0][f] -= 2.5 * slope[0][f] / m;
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(weights).all(losses); });
}

void buffer_layers(const Run& run) {
  long n = run.size[0], layers = run.size[1], steps = run.size[2];
  JavaRandom random(114);
  Grid<float> weights(layers * n, n), inputs(steps, n), outputs(steps, n), state(1, n), next(1, n);
  float spread = 6 / float(std::sqrt(double(n)));
  weights.fill([&] { return spread * (random.next_float() - 0.5f); });
  inputs.fill([&] { return random.next_float() - 0.5f; });
  auto reset = [&] { state.clear(); };
  auto compute = [&] {
    for (long step = 0; step < steps; step++) {
      for (long i = 0; i < n; i++) state[0][i] += inputs[step][i];
      for (long layer = 0; layer < layers; layer++, state.swap(next)) {
        if (run.plain)
          plain_dense(n, weights.pitch, weights[layer * n], state[0], next[0]);
        else
          in_halves(0, n, 16, [&](long lo, long hi) {
            for (long o = lo; o < hi; o += 16) {
              Floats sum = dots(weights[layer * n + o], weights.pitch, state[0], n);
              store(next[0] + o, sum / (1 + __builtin_elementwise_abs(sum)));
            }
          });
      }
      std::copy_n(state[0], n, outputs[step]);
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(outputs); });
}

}  // namespace craton::twins
