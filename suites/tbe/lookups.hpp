// What every benchmark of the suite sets up and reports, whatever its rows hold: the tables'
// shapes, the requests, and the bytes that they call for.
#pragma once

#include <gpubench/gpubench.hpp>

#include "kernels/tbe/arithmetic.hpp"
#include "kernels/tbe/host.hpp"
#include "kernels/tbe/tbe.hpp"
#include "suites/tbe/request_pool.hpp"

namespace gpubench::tbe {

inline void split_rows(std::int64_t count,
                       const std::function<void(std::int64_t, std::int64_t)>& work) {
  constexpr std::int64_t typical_row_cost = 256;
  split_over_threads(count, typical_row_cost, work);
}

class Lookups {
 public:
  Lookups(Case& c, Purpose purpose)
      : workload(workload_of([&](std::string_view axis) -> const Value& { return c.value(axis); },
                             purpose)),
        layout(layout_of(workload, c.random_bits())),
        weight_bits(c.random_bits()),
        tables(layout.tables),
        pool(c.memo<RequestPool>("")),
        case_(c),
        descriptions_(uploaded(c.place(), layout.each)) {
    tables.each = static_cast<const Table*>(descriptions_.get());
    if (c.text("timing") == "fbgemm") {
      c.sampling({.warmup = 50, .iters = 400});
    }
  }

  // This takes long, so call it once the tables are known to fit.
  void prepare_requests() {
    const Normal id_weight = case_.normal(0, 1);
    pool.prepare(case_.place(), workload, layout, case_.random_bits());
    case_.rotate_through(pool.size());
    if (workload.weighted) {
      id_weights_ = case_.input<float>("weights of ids", id_count(), id_weight).data();
    }
    if (workload.checks_bounds) {
      bad_ids_ = case_.scratch<std::uint32_t>(1).data();
    }
    for (int t = 0; t < tables.count; ++t) {
      starts_.push_back({starts_.back().output_element + pool.bags().batch(t) * layout.each[t].dim,
                         static_cast<int>(pool.bags().first_of_table[t + 1])});
    }
    if (workload.has_batch_per_table) {
      uploaded_starts_ = uploaded(case_.place(), starts_);
    }
  }

  Memory table_memory() const {
    return workload.placement == Placement::device ? Memory::local : Memory::pinned;
  }

  int id_count() const { return pool.request(0).id_count; }

  // On the host, and followed by the totals.
  const std::vector<TableStart>& starts() const { return starts_; }

  // Of the output, or of the gradient.
  std::int64_t dense_size() const {
    return workload.pooling == Pooling::none ? id_count() * workload.dim[0]
                                             : starts_.back().output_element;
  }

  Request request(std::int64_t turn) const {
    Request request = pool.request(turn);
    request.weights = id_weights_;
    request.batch = starts_[workload.has_batch_per_table ? tables.count : 1].bag;
    request.pooling = workload.pooling;
    request.bad_ids = bad_ids_;
    request.starts = static_cast<const TableStart*>(uploaded_starts_.get());
    return request;
  }

  // For added variants: returns the request of the current call.
  std::function<Request()> current_request() const {
    return [this] { return request(case_.turn()); };
  }

  std::int64_t distinct_rows() const {
    return pool.over_distinct_rows([](std::int64_t /*table*/) { return 1; });
  }

  std::int64_t distinct_elements() const {
    return pool.over_distinct_rows([&](std::int64_t t) { return layout.each[t].dim; });
  }

  // A forward pass reads each distinct row, and a backward pass reads and writes it.
  Work work(int forward_passes, int backward_passes) const {
    const int passes = forward_passes + backward_passes;
    const std::int64_t request_bytes =
        (workload.wide_ids ? 8 : 4) * (id_count() + std::ssize(pool.bags().offsets)) +
        (workload.weighted ? 4 : 0) * std::int64_t{id_count()};
    const std::int64_t bytes_of_rows = distinct_bytes();
    Work work{.read = passes * request_bytes + backward_passes * dense_bytes(),
              .written = forward_passes * dense_bytes(),
              .items = id_count()};
    if (workload.placement == Placement::host && !case_.on_host()) {
      work.transferred = (passes + backward_passes) * bytes_of_rows;
    } else {
      work.read += passes * bytes_of_rows;
      work.written += backward_passes * bytes_of_rows;
    }
    return work;
  }

  // `row_passes` counts how often each row is read or written.
  void report(int row_passes) const {
    case_.counter("distinct_rows", static_cast<double>(distinct_rows()), "", Better::neither);
    const auto time = case_.call_time();
    if (!time) {
      return;
    }
    const bool by_mean = case_.text("timing") == "fbgemm";
    if (by_mean) {
      case_.counter("mean", time->mean_us, "µs", Better::neither);
    }
    const double time_us = by_mean ? time->mean_us : time->median_us;
    if (time_us > 0) {
      case_.counter("nominal", row_passes * nominal_bytes() / time_us / 1e3, "GB/s",
                    Better::neither);
    }
  }

  const Workload workload;
  const Layout layout;
  const RandomBits weight_bits;
  Tables tables;
  RequestPool& pool;

 private:
  std::int64_t distinct_bytes() const {
    if (!workload.formats) {
      return distinct_elements() * bytes_of(workload.weights);
    }
    return pool.over_distinct_rows(
        [&](std::int64_t t) { return row_bytes((*workload.formats)[t], layout.each[t].dim); });
  }

  std::int64_t dense_bytes() const { return dense_size() * bytes_of(workload.output); }

  // FBGEMM's figure: a row counts each time that its id occurs, pruned or not, without its header.
  double nominal_bytes() const {
    std::int64_t bits = 0;
    for (int t = 0; t < tables.count; ++t) {
      const std::int64_t ids = pool.bags().first_id(t + 1) - pool.bags().first_id(t);
      bits += ids * layout.each[t].dim *
              (workload.formats ? bits_of((*workload.formats)[t]) : 8 * bytes_of(workload.weights));
    }
    return static_cast<double>(bits) / 8 + static_cast<double>(dense_bytes());
  }

  Case& case_;
  Allocation descriptions_;
  std::vector<TableStart> starts_{{0, 0}};
  Allocation uploaded_starts_;
  const float* id_weights_ = nullptr;
  std::uint32_t* bad_ids_ = nullptr;
};

}  // namespace gpubench::tbe
