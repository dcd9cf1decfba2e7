// One rank's rows: two grids with halos, the squared changes of each iteration, and its streams.
#pragma once

#include <span>
#include <vector>

#include "suites/jacobi/layout.hpp"
#include "suites/jacobi/stream.hpp"

namespace gpubench::jacobi {

// One pass: `depth` sweeps from one grid into the other.
struct Step {
  int in = 0;
  int iteration = 0;
  int depth = 1;

  int out() const { return 1 - in; }
};

// Its GPU must be the current one for every call that queues or waits.
class Subdomain {
 public:
  // Without `grids`, of layout.cells(), it allocates its own.
  Subdomain(const Problem& problem, Kernel kernel, const Layout& layout, int rank, int gpu,
            float* grids);

  int rank() const { return rank_; }
  int gpu() const { return gpu_; }
  int neighbour(Direction direction) const { return layout_.neighbour(rank_, direction); }
  const Layout& layout() const { return layout_; }

  Rows all() const { return {0, rows_}; }
  Rows interior() const { return {layout_.halo(), rows_ - layout_.halo()}; }
  Rows edge(Direction direction) const {
    return direction == Direction::up ? Rows{0, layout_.halo()}
                                      : Rows{rows_ - layout_.halo(), rows_};
  }

  float* row(int grid, int number) const { return grids_ + layout_.row_offset(grid, number); }
  // The edge that is sent in this direction, and the halo that receives what a neighbour sends in
  // it.
  float* send_buffer(int grid, Direction direction) const {
    return row(grid, edge(direction).begin);
  }
  float* receive_buffer(int grid, Direction direction) const {
    return grids_ + layout_.receive_offset(rank_, grid, direction);
  }

  // A sweep runs on the compute stream, or on one that is joined to it by the end of the step.
  // The edge streams have high priority.
  const DeviceStream& compute_stream() const { return compute_stream_; }
  const DeviceStream& edge_stream(Direction direction) const { return edge_streams_[direction]; }

  // The edges are also stored at `copies`, where not null.
  void sweep(const Step& step, Rows rows, const DeviceStream& stream,
             PerDirection<float*> copies = {}) const;

  // After the last iteration there is room for one more pass. Graphs write there, since their
  // addresses are fixed.
  double* squares(int iteration) const { return &squares_.buffer()[iteration]; }
  int spare_iteration() const { return problem_.max_iterations; }

  // Starts to bring these iterations' squares to the host, beside later steps.
  void fetch_squares(int first, int end) const;
  void wait_for_squares() const { fetch_stream_.synchronize(); }
  double fetched_square(int iteration) const {
    return static_cast<const double*>(fetched_.get())[iteration];
  }

  void reset(const InitialField& initial) const;
  void synchronize() const;

 private:
  Problem problem_;
  Kernel kernel_;
  Layout layout_;
  int rank_;
  int gpu_;
  int rows_;
  DeviceStream compute_stream_;
  PerDirection<DeviceStream> edge_streams_;
  DeviceStream fetch_stream_;
  Allocation allocated_grids_;
  float* grids_;
  Temporary<double> squares_;
  Allocation fetched_;
};

}  // namespace gpubench::jacobi
