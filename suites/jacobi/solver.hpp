// Iterates on two grids until the norm is small enough.
#pragma once

#include <mutex>

#include <gpubench/parallel.hpp>

#include "kernels/jacobi/jacobi.hpp"
#include "suites/jacobi/problem.hpp"

namespace gpubench::jacobi {

enum class Kernel { plain, streaming, blocked };

struct StartingCell {
  Start start;
  std::int64_t pitch;
  int halo;

  GPUBENCH_HOST_DEVICE float operator()(std::int64_t i) const {
    return start(i / pitch - halo, i % pitch);
  }
};

class Solver {
 public:
  Solver(Place place, const Problem& problem, Kernel kernel)
      : place_(place),
        problem_(problem),
        kernel_(kernel),
        halo_(kernel == Kernel::blocked ? std::min(deepest_pass, problem.rows()) : 1),
        pitch_(std::int64_t{(problem.nx + row_alignment - 1) / row_alignment} * row_alignment),
        grid_cells_((problem.rows() + 2 * halo_) * pitch_),
        grids_(place, 2 * grid_cells_),
        squares_(place, problem.most_iterations) {}

  void reset(const Start& start) {
    start_ = start;
    for (const int grid : {0, 1}) {
      fill(place_, Buffer<float>(first_row(grid) - halo_ * pitch_, grid_cells_),
           StartingCell{start, pitch_, halo_});
    }
    set_bytes(place_, squares_.buffer().data(), 0, squares_.buffer().bytes());
    current_ = 0;
    done_ = 0;
  }

  // The norms are judged a batch at a time, so that the GPU rarely waits for the host. By then the
  // field that met the tolerance is gone, and is computed again.
  Solution solve() {
    constexpr int batch = 10 * deepest_pass;
    std::vector<double> norms;
    while (done_ < problem_.most_iterations) {
      const int first = done_;
      iterate_to(std::min(first + batch, problem_.most_iterations));
      norms.resize(done_);
      copy_and_wait(place_, &norms[first], &squares_.buffer()[first],
                    sizeof(double) * (done_ - first));
      for (int iteration = first; iteration < done_; ++iteration) {
        norms[iteration] = std::sqrt(norms[iteration]);
        if (problem_.stops_at(iteration, norms[iteration])) {
          norms.resize(iteration + 1);
          go_back_to(iteration + 1);
          return {first_row(current_), pitch_, norms};
        }
      }
    }
    return {first_row(current_), pitch_, norms};
  }

 private:
  float* first_row(int grid) const { return &grids_.buffer()[grid * grid_cells_ + halo_ * pitch_]; }

  void go_back_to(int iterations) {
    if (done_ > iterations) {
      reset(start_);
      iterate_to(iterations);
      double last = 0;
      copy_and_wait(place_, &last, &squares_.buffer()[iterations - 1], sizeof last);
    }
  }

  void iterate_to(int iterations) {
    const int rows = problem_.rows();
    for (; done_ < iterations; current_ = 1 - current_) {
      float* const out = first_row(1 - current_);
      done_ += sweep({.in = first_row(current_),
                      .out = out,
                      .pitch = pitch_,
                      .columns = problem_.nx,
                      .rows = rows,
                      .halo = halo_,
                      .begin = 0,
                      .end = rows,
                      .first_rows_to = out + rows * pitch_,
                      .last_rows_to = out - halo_ * pitch_,
                      .squares = &squares_.buffer()[done_]},
                     iterations - done_);
    }
  }

  // Returns how many sweeps it made.
  int sweep(const Pass& pass, [[maybe_unused]] int wanted) const {
    if (place_.on_host) {
      sweep_on_threads(pass);
    } else if constexpr (built_for_gpu) {
      if (kernel_ == Kernel::blocked) {
        return sweep_blocked(pass, wanted, place_.stream);
      }
      (kernel_ == Kernel::plain ? sweep_plain : sweep_streaming)(pass, place_.stream);
    }
    return 1;
  }

  static void sweep_on_threads(const Pass& pass) {
    std::mutex adding;
    split_over_threads(pass.rows, pass.columns, [&](std::int64_t begin, std::int64_t end) {
      double squares = 0;
      Pass part = pass;
      part.begin = static_cast<int>(begin);
      part.end = static_cast<int>(end);
      part.squares = &squares;
      sweep_on_host(part);
      const std::scoped_lock lock(adding);
      *pass.squares += squares;
    });
  }

  Place place_;
  Problem problem_;
  Kernel kernel_;
  int halo_;
  std::int64_t pitch_;
  std::int64_t grid_cells_;
  Temporary<float> grids_;
  Temporary<double> squares_;  // by iteration
  Start start_{};
  int current_ = 0;
  int done_ = 0;
};

}  // namespace gpubench::jacobi
