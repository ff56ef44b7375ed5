// The twins that sweep over a grid or a table.

#include <cmath>
#include <stdexcept>

#include "bench/cpu-twins/threads.hpp"
#include "bench/cpu-twins/vectors.hpp"

namespace craton::twins {

void heat_plate(const Run& run) {
  long n = run.size[0], steps = run.size[1];
  JavaRandom random(101);
  Matrix initial = random_matrix(random, n, n), plate(n, n), spare(n, n);
  auto row = [n](const double* __restrict up, const double* __restrict at, const double* __restrict down,
                 double* __restrict to) {
    for (long x = 1; x < n - 1; x++) to[x] = at[x] + 0.21 * (up[x] + down[x] + at[x - 1] + at[x + 1] - 4 * at[x]);
  };
  auto reset = [&] { plate.copy(initial), spare.copy(initial); };
  auto compute = [&] {
    for (long step = 0; step < steps; step++, plate.swap(spare)) {
      if (run.plain)
        plain_heat_sweep(n, plate.pitch, plate[0], spare[0]);
      else
        in_halves(1, n - 1, 1, [&](long lo, long hi) {
          for (long y = lo; y < hi; y++) row(plate[y - 1], plate[y], plate[y + 1], spare[y]);
        });
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(plate); });
}

// The three sweeps are fused row by row; the first electric row of each half waits for the other half.
void cavity(const Run& run) {
  long rows = run.size[0], columns = run.size[1], steps = run.size[2], pitch = pitch_for(columns);
  JavaRandom random(102);
  Matrix noise = random_matrix(random, rows, columns), response(rows, columns), ez(rows, columns);
  Matrix hx(rows, columns - 1, pitch), hy(rows - 1, columns, pitch);
  response.fill([&] { return 0.5 / (1 + 3 * random.next_double()); });
  auto subtract_slope = [](double* __restrict h, const double* e, long n) {
    for (long j = 0; j < n; j++) h[j] -= 0.5 * (e[j + 1] - e[j]);
  };
  auto add_slope = [pitch](double* __restrict h, const double* e, long n) {
    for (long j = 0; j < n; j++) h[j] += 0.5 * (e[j + pitch] - e[j]);
  };
  auto curl = [pitch](double* __restrict e, const double* x, const double* y, const double* r, long n) {
    for (long j = 1; j < n - 1; j++) e[j] += r[j] * ((y[j] - y[j - pitch]) - (x[j] - x[j - 1]));
  };
  auto reset = [&] { ez.copy(noise), hx.clear(), hy.clear(); };
  auto compute = [&] {
    if (run.plain) return plain_cavity(rows, columns, steps, pitch, ez[0], hx[0], hy[0], response[0]);
    for (long step = 0; step < steps; step++) {
      long seam = 0;
      in_halves(0, rows, 1, [&](long lo, long hi) {
        if (lo > 0) seam = lo;
        for (long i = lo; i < hi; i++) {
          subtract_slope(hx[i], ez[i], columns - 1);
          if (i == rows - 1) break;
          add_slope(hy[i], ez[i], columns);
          if (i > lo) curl(ez[i], hx[i], hy[i], response[i], columns);
        }
      });
      if (seam) curl(ez[seam], hx[seam], hy[seam], response[seam], columns);
      ez[rows / 2][columns / 3] += std::abs(step % 40 - 20) * 0.1 - 1;
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(ez).all(hx).all(hy); });
}

// Columns are solved a row at a time; rows 16 at a time, transposed in registers.
void alternating_sweeps(const Run& run) {
  long n = run.size[0], steps = run.size[1], pitch = pitch_for(n);
  if (!run.plain && (n - 2) % 16) throw std::invalid_argument("the interior must be a multiple of 16");
  JavaRandom random(108);
  Matrix initial = random_matrix(random, n, n), rate(n, n), dye(n, n), halfway(n, n), ratio(n, n), work = panels(2, n);
  rate.fill([&] { return 0.1 + 0.4 * random.next_double(); });
  auto solve_rows = [&](const double* from, double* to, const double* rates, Doubles* saved) {
    Doubles carry[2] = {}, value[2];
    for (int r = 0; r < 16; r++) value[r / 8][r % 8] = to[r * pitch];
    for (long x = 1; x < n - 1; x += 8) UNROLL for (int g = 0; g < 2; g++) {
        Doubles r[8], known[8];
        UNROLL for (int l = 0; l < 8; l++) {
          const double* at = from + (g * 8 + l) * pitch + x;
          r[l] = load(rates + (g * 8 + l) * pitch + x);
          known[l] = load(at) + r[l] * (load(at - pitch) - 2 * load(at) + load(at + pitch));
        }
        transpose(r), transpose(known);
        UNROLL for (int l = 0; l < 8; l++) {
          Doubles inverse = 1 / (1 + 2 * r[l] - r[l] * carry[g]);
          saved[(x + l) * 4 + g] = carry[g] = r[l] * inverse;
          saved[(x + l) * 4 + 2 + g] = value[g] = (known[l] + r[l] * value[g]) * inverse;
        }
      }
    for (int r = 0; r < 16; r++) value[r / 8][r % 8] = to[r * pitch + n - 1];
    for (long x = n - 9; x >= 1; x -= 8) UNROLL for (int g = 0; g < 2; g++) {
        Doubles block[8];
        UNROLL for (int l = 7; l >= 0; l--) block[l] = value[g] =
            saved[(x + l) * 4 + 2 + g] + saved[(x + l) * 4 + g] * value[g];
        transpose(block);
        UNROLL for (int l = 0; l < 8; l++) store(to + (g * 8 + l) * pitch + x, block[l]);
      }
  };
  auto solve_columns = [n, pitch](const double* from, double* to, const double* rates, double* ratios, long lo,
                                  long hi) {
    for (long y = 1; y < n - 1; y++)
      for (long at = y * pitch + lo; at < y * pitch + hi; at += 8) {
        Doubles r = load(rates + at),
                known = load(from + at) + r * (load(from + at - 1) - 2 * load(from + at) + load(from + at + 1));
        Doubles inverse = 1 / (1 + 2 * r - r * load(ratios + at - pitch));
        store(ratios + at, r * inverse);
        store(to + at, (known + r * load(to + at - pitch)) * inverse);
      }
    for (long y = n - 2; y >= 1; y--)
      for (long at = y * pitch + lo; at < y * pitch + hi; at += 8)
        store(to + at, load(to + at) + load(ratios + at) * load(to + at + pitch));
  };
  auto reset = [&] { dye.copy(initial), halfway.copy(initial); };
  auto compute = [&] {
    for (long step = 0; step < steps; step++) {
      if (run.plain) {
        plain_solve_rows(n, pitch, dye[0], halfway[0], rate[0], ratio[0]);
        plain_solve_columns(n, pitch, halfway[0], dye[0], rate[0], ratio[0]);
        continue;
      }
      in_halves(1, n - 1, 16, [&](long lo, long hi) {
        for (long y = lo; y < hi; y += 16)
          solve_rows(dye[y], halfway[y], rate[y], reinterpret_cast<Doubles*>(work[lo > 1]));
      });
      in_halves(1, n - 1, 8, [&](long lo, long hi) { solve_columns(halfway[0], dye[0], rate[0], ratio[0], lo, hi); });
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(dye); });
}

// The cells lie side by side, without headers or pointers: better than a Java heap can offer.
void shallow_water(const Run& run) {
  long n = run.size[0], steps = run.size[1], pitch = pitch_for(n);
  JavaRandom random(112);
  Matrix ripples = random_matrix(random, n, n);
  Grid<Cell> pond(n, n), outflow(n, n);
  auto collect = [n, pitch](Cell* __restrict out, const Cell* at) {
#pragma clang loop vectorize(assume_safety) vectorize_width(8)
    for (long x = 1; x < n - 1; x++) {
      Cell lost = {};
      add_face(&lost, at + x, at + x - 1, -1, 0), add_face(&lost, at + x, at + x + 1, 1, 0);
      add_face(&lost, at + x, at + x - pitch, 0, -1), add_face(&lost, at + x, at + x + pitch, 0, 1);
      out[x].depth = lost.depth, out[x].flow_x = lost.flow_x, out[x].flow_y = lost.flow_y;
    }
  };
  auto apply = [n](double* __restrict to, const double* lost) {
    for (long i = 3; i < 3 * (n - 1); i++) to[i] -= 0.5 * 0.04 * lost[i];
  };
  auto reset = [&] {
    for (long y = 0; y < n; y++)
      for (long x = 0; x < n; x++) pond[y][x] = {1 + 0.4 * ripples[y][x], 0, 0};
  };
  auto compute = [&] {
    for (long step = 0; step < steps; step++) {
      if (run.plain) {
        plain_water_step(n, pitch, pond[0], outflow[0]);
        continue;
      }
      in_halves(1, n - 1, 1, [&](long lo, long hi) {
        for (long y = lo; y < hi; y++) collect(outflow[y], pond[y]);
      });
      in_halves(1, n - 1, 1, [&](long lo, long hi) {
        for (long y = lo; y < hi; y++) apply(&pond[y]->depth, &outflow[y]->depth);
      });
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(pond); });
}

// Each thread has its own scratch row.
void multigrid(const Run& run) {
  struct Level {
    long n;
    Matrix source, values, spare;
  };
  long sweeps = run.size[2];
  JavaRandom random(113);
  std::vector<Level> levels;
  for (long depth = 0; depth < run.size[1]; depth++) {
    long n = ((run.size[0] - 1) >> depth) + 1, pitch = (n + 7) / 8 * 8;
    levels.push_back({n, random_matrix(random, n * n, n, pitch), Matrix(n * n, n, pitch), Matrix(n * n, n, pitch)});
  }
  Matrix scratch(2, run.size[0]);
  auto row = [](const double* u, const double* source, double* __restrict to, double* __restrict cross, long n,
                long dy) {
    long dz = n * dy;
    for (long x = 0; x < n; x++) cross[x] = u[x - dz] + u[x + dz] + u[x - dy] + u[x + dy];
    for (long x = 1; x < n - 1; x++) {
      double faces = cross[x] + u[x - 1] + u[x + 1];
      double edges = cross[x - 1] + cross[x + 1] + u[x - dz - dy] + u[x - dz + dy] + u[x + dz - dy] + u[x + dz + dy];
      to[x] = u[x] + 0.8 * ((2 * faces + edges + source[x]) * (1.0 / 24) - u[x]);
    }
  };
  auto reset = [&] { levels.back().values.clear(); };
  auto compute = [&] {
    for (long depth = levels.size() - 1; depth >= 0; depth--) {
      Level& level = levels[depth];
      long n = level.n, pitch = level.values.pitch;
      if (depth + 1 < long(levels.size()))
        in_halves(1, n - 1, 1, [&, &coarser = levels[depth + 1]](long lo, long hi) {
          for (long z = lo; z < hi; z++)
            for (long y = 1; y < n - 1; y++) {
              double *to = level.values[z * n + y], *from = coarser.values[z / 2 * coarser.n + y / 2];
              for (long x = 1; x < n - 1; x++) to[x] = from[x / 2];
            }
        });
      for (long sweep = 0; sweep < sweeps; sweep++, level.values.swap(level.spare)) {
        if (run.plain)
          plain_smooth(n, pitch, level.values[0], level.spare[0], level.source[0], scratch[0]);
        else
          in_halves(1, n - 1, 1, [&](long lo, long hi) {
            for (long z = lo; z < hi; z++)
              for (long r = z * n + 1; r < z * n + n - 1; r++)
                row(level.values[r], level.source[r], level.spare[r], scratch[lo > 1], n, pitch);
          });
      }
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(levels[0].values); });
}

// Keeps 64 sums in registers over all the taps. The last block of a row overlaps the one before.
void cursor_filter(const Run& run) {
  long pixels = run.size[0] * run.size[1], taps = run.size[2], width, height;
  JavaRandom random(115);
  std::vector<float> photo(pixels), mask(taps * taps), image, spare(pixels);
  for (float& value : photo) value = random.next_float();
  for (float& value : mask) value = (0.5f + random.next_float()) / (taps * taps);
  auto reset = [&] { image = photo, width = run.size[0], height = run.size[1]; };
  auto compute = [&] {
    for (long pass = 0; pass < run.size[3]; pass++, image.swap(spare), width -= taps - 1, height -= taps - 1) {
      long out_width = width - taps + 1;
      if (run.plain)
        plain_filter(image.data(), width, height, mask.data(), taps, spare.data());
      else
        in_halves(0, height - taps + 1, 1, [&](long lo, long hi) {
          for (long y = lo; y < hi; y++)
            for (long block = 0; block < out_width; block += 64) {
              long x = std::min(block, out_width - 64);
              Floats sum[4] = {};
              for (long dy = 0; dy < taps; dy++)
                for (long dx = 0; dx < taps; dx++)
                  UNROLL for (int v = 0; v < 4; v++) sum[v] +=
                      mask[dy * taps + dx] * load(&image[(y + dy) * width + x + dx + v * 16]);
              UNROLL for (int v = 0; v < 4; v++) store(&spare[y * out_width + x + v * 16], sum[v]);
            }
        });
    }
  };
  run.measure(reset, compute, [&] { return Checksum().all(image.data(), width * height); });
}

// A row needs only what lies above and to the left, so the right half trails the left without barriers.
void knapsack(const Run& run) {
  long items = run.size[0], capacity = run.size[1], days = run.size[2];
  JavaRandom random(116);
  Grid<int> weights(days, items), values(days, items), best(items + 1, capacity + 1), results(days, 2);
  for (long day = 0; day < days; day++)
    for (long item = 0; item < items; item++) {
      weights[day][item] = 1 + random.next_int(6 * capacity / items);
      values[day][item] = 1 + random.next_int(1000);
    }
  auto row = [](const int* above, int* __restrict to, long weight, int value, long lo, long hi) {
    long fits = std::clamp(weight, lo, hi);
    std::copy(above + lo, above + fits, to + lo);
    for (long room = fits; room < hi; room++) to[room] = std::max(above[room], above[room - weight] + value);
  };
  auto compute = [&] {
    for (long day = 0; day < days; day++) {
      std::atomic<long> left_done{0};
      if (run.plain)
        plain_knapsack(items, capacity, best.pitch, best[0], weights[day], values[day]);
      else
        in_halves(0, capacity + 1, 16, [&](long lo, long hi) {
          for (long item = 0; item < items; item++) {
            if (lo > 0) await([&] { return left_done.load(std::memory_order_acquire) >= item; });
            row(best[item], best[item + 1], weights[day][item], values[day][item], lo, hi);
            if (lo == 0) left_done.store(item + 1, std::memory_order_release);
          }
        });
      int chosen = 0;
      for (long item = items - 1, room = capacity; item >= 0; item--)
        if (best[item + 1][room] != best[item][room]) chosen++, room -= weights[day][item];
      results[day][0] = best[items][capacity], results[day][1] = chosen;
    }
  };
  run.measure([] {}, compute, [&] { return Checksum().all(results).all(best); });
}

}  // namespace craton::twins
