#include "suites/jacobi/subdomain.hpp"

#include <mutex>

#include <gpubench/detail/host_threads.hpp>

#include "suites/jacobi/field.hpp"

namespace gpubench::jacobi {
namespace {

void sweep_on_threads(const Pass& pass, int depth) {
  std::mutex adding;
  const auto sweep_part = [&](std::int64_t begin, std::int64_t end) {
    std::array<double, deepest_pass> squares{};
    Pass part = pass;
    part.begin = pass.begin + static_cast<int>(begin);
    part.end = pass.begin + static_cast<int>(end);
    part.squares = squares.data();
    sweep_on_host(part, depth);
    const std::scoped_lock lock(adding);
    for (int sweep = 0; sweep < depth; ++sweep) {
      pass.squares[sweep] += squares.at(sweep);
    }
  };
  split_over_threads(pass.end - pass.begin, std::int64_t{pass.columns} * depth, sweep_part);
}

}  // namespace

Subdomain::Subdomain(const Problem& problem, Kernel kernel, const Layout& layout, int rank, int gpu,
                     float* grids)
    : problem_(problem),
      kernel_(kernel),
      layout_(layout),
      rank_(rank),
      gpu_(gpu),
      rows_(layout.rows(rank)),
      compute_stream_(gpu, DeviceStream::Priority::low),
      edge_streams_{{gpu, DeviceStream::Priority::high}, {gpu, DeviceStream::Priority::high}},
      fetch_stream_(gpu, DeviceStream::Priority::high),
      allocated_grids_(grids == nullptr
                           ? allocate(compute_stream_.place(), layout.cells(), sizeof(float))
                           : Allocation()),
      grids_(grids == nullptr ? static_cast<float*>(allocated_grids_.get()) : grids),
      squares_(compute_stream_.place(), problem.max_iterations + deepest_pass),
      fetched_(allocate(compute_stream_.place(), problem.max_iterations, sizeof(double),
                        Memory::pinned)) {}

void Subdomain::sweep(const Step& step, Rows rows, [[maybe_unused]] const DeviceStream& stream,
                      PerDirection<float*> copies) const {
  if (rows.begin >= rows.end) {
    return;
  }
  const Pass pass{.in = row(step.in, 0),
                  .out = row(step.out(), 0),
                  .pitch = layout_.pitch(),
                  .columns = problem_.nx,
                  .rows = rows_,
                  .halo = layout_.halo(),
                  .begin = rows.begin,
                  .end = rows.end,
                  .first_rows_to = copies.up,
                  .last_rows_to = copies.down,
                  .squares = squares(step.iteration)};
  if (gpu_ == no_gpu) {
    sweep_on_threads(pass, step.depth);
  } else if constexpr (built_for_gpu) {
    if (kernel_ == Kernel::blocked) {
      sweep_blocked(pass, step.depth, stream.handle());
    } else {
      (kernel_ == Kernel::plain ? sweep_plain : sweep_streaming)(pass, stream.handle());
    }
  }
}

void Subdomain::fetch_squares(int first, int end) const {
  fetch_stream_.wait_for(compute_stream_);
  fetch_stream_.copy(static_cast<double*>(fetched_.get()) + first, squares(first),
                     sizeof(double) * (end - first));
}

void Subdomain::reset(const InitialField& initial) const {
  const int halo = layout_.halo();
  for (const int grid : {0, 1}) {
    fill_initial(compute_stream_.place(), initial, {row(grid, -halo), layout_.grid_cells()},
                 layout_.pitch(), layout_.first_row(rank_) - halo);
  }
  set_bytes(compute_stream_.place(), squares(0), 0, squares_.buffer().bytes());
}

void Subdomain::synchronize() const {
  for (const DeviceStream* stream :
       {&compute_stream_, &edge_streams_.up, &edge_streams_.down, &fetch_stream_}) {
    stream->synchronize();
  }
}

}  // namespace gpubench::jacobi
