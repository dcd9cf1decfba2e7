// Each element of a forward pass's output, for training and for inference.
#pragma once

#include "suites/tbe/reference.hpp"

namespace gpubench::tbe::reference {

// sum_rows(first term, end, column) gives the Estimate of a sum of at least one term.
template <class T, class SumRows>
struct ExpectedOutput {
  Buffer<T> output;
  Tables tables;
  Request request;
  const std::int64_t* offsets;
  const Term* terms;
  SumRows sum_rows;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t i) const {
    const double sum = estimate(i).nearest_to(convert<double>(output[i]));
    const auto in_type = convert<double>(convert<T>(sum));
    return std::isinf(in_type) ? in_type : sum;
  }

  GPUBENCH_HOST_DEVICE Estimate estimate(std::int64_t i) const {
    const Position position = position_of(i);
    const bool pools = request.pooling != Pooling::none;
    const std::int64_t begin = pools ? offsets[position.row] : position.row;
    const std::int64_t end = pools ? offsets[position.row + 1] : begin + 1;
    return begin == end ? Estimate{} : sum_rows(terms + begin, terms + end, position.column);
  }

  struct Position {
    std::int64_t row;  // the number of a bag or, without pooling, of an id
    std::int64_t column;
  };

  GPUBENCH_HOST_DEVICE Position position_of(std::int64_t i) const {
    if (request.pooling == Pooling::none) {
      return {i / tables.each->dim, i % tables.each->dim};
    }
    if (request.starts != nullptr) {
      const TableStart* start =
          table_at(request.starts, tables.count, i, &TableStart::output_element);
      const int dim = tables.each[start - request.starts].dim;
      return {start->bag + (i - start->output_element) / dim, (i - start->output_element) % dim};
    }
    const std::int64_t column = i % tables.total_dim;
    const Table* table = table_at(tables.each, tables.count, column, &Table::first_column);
    return {(table - tables.each) * request.batch + i / tables.total_dim,
            column - table->first_column};
  }
};

// A pruned id is a term with a scale of 0.
inline std::vector<Term> forward_terms(Place place, const Lookups& lookups, std::int64_t turn) {
  const Int64s ids = lookups.pool.ids_on_host(turn);
  const std::vector<double> scales = scales_of(lookups, place);
  const Bags& bags = lookups.pool.bags();
  std::vector<Term> terms(ids.size());
  for_each_id(bags, [&](std::int64_t t, std::int64_t /*bag*/, std::int64_t position) {
    const Table& table = lookups.layout.each[t];
    const std::int64_t row = lookups.layout.row_of(t, ids[position]);
    terms[position] = {table.first_element + (row == pruned ? 0 : row * table.stride),
                       row == pruned ? 0 : scales[position], static_cast<int>(t)};
  });
  for (std::size_t bag = 0; bag + 1 < bags.offsets.size(); ++bag) {
    mark_repeats({terms.data() + bags.offsets[bag], terms.data() + bags.offsets[bag + 1]});
  }
  return terms;
}

// Makes the output of a forward pass, with its check.
template <class SumRows>
Elements checked_output(Case& c, const Lookups& lookups, SumRows sum_rows) {
  Elements output{.type = lookups.workload.output};
  output.data = with_type(output, [&]<class T>(T* /*type*/) -> void* {
    const Buffer<T> buffer = c.output<T>("pooled rows", lookups.dense_size());
    c.check("outputs", [&c, &lookups, buffer, sum_rows] {
      const Allocation terms = uploaded(c.place(), forward_terms(c.place(), lookups, c.turn()));
      const Allocation offsets = uploaded(c.place(), lookups.pool.bags().offsets);
      const ExpectedOutput<T, SumRows> expected{buffer,
                                                lookups.tables,
                                                lookups.request(c.turn()),
                                                static_cast<const std::int64_t*>(offsets.get()),
                                                static_cast<const Term*>(terms.get()),
                                                sum_rows};
      return verify(c.place(), buffer, expected, rounding_error({lookups.workload.output}));
    });
    return buffer.data();
  });
  return output;
}

}  // namespace gpubench::tbe::reference
