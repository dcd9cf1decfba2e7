// Each output element, from the generator of the weights and not from the table.
#pragma once

#include "suites/tbe/reference.hpp"

namespace gpubench::tbe::reference {

template <class T>
struct Lookup {
  Buffer<T> output;
  const Table* tables;
  int table_count;
  std::int64_t width;  // of the output
  std::int64_t batch;
  const std::int64_t* offsets;  // none without pooling
  const Term* terms;
  InitialWeight weight;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t i) const {
    const std::int64_t row = i / width;
    const std::int64_t column = i % width;
    if (offsets == nullptr) {
      return weight(terms[row].element + column);
    }
    const Table* table = table_at(tables, table_count, column, &Table::first_column);
    const std::int64_t* bag = offsets + (table - tables) * batch + row;
    const double sum = sum_of(terms + bag[0], terms + bag[1], column - table->first_column, weight)
                           .nearest_to(convert<double>(output[i]));
    const auto in_type = convert<double>(convert<T>(sum));
    return std::isinf(in_type) ? in_type : sum;
  }
};

template <class T>
Findings check_forward(Place place, const Embeddings& embeddings, std::int64_t turn,
                       Buffer<T> output) {
  const Int64s ids = embeddings.pool.ids_on_host(turn);
  const std::vector<double> scales = scales_of(embeddings, place);
  std::vector<Term> terms(ids.size());
  for_each_id(embeddings.layout.each, embeddings.pool.offsets(),
              [&](const Table& table, std::int64_t /*bag*/, std::int64_t position) {
                terms[position] = {table.first_element + ids[position] * table.stride,
                                   scales[position]};
              });
  const Int64s& bounds = embeddings.pool.offsets();
  for (std::size_t bag = 0; bag + 1 < bounds.size(); ++bag) {
    mark_repeats({terms.data() + bounds[bag], terms.data() + bounds[bag + 1]});
  }
  const Allocation uploaded_terms = uploaded(place, terms);
  const Allocation offsets = uploaded(place, bounds);
  const bool pools = embeddings.workload.pooling != Pooling::none;
  const Lookup<T> lookup{
      .output = output,
      .tables = embeddings.tables.each,
      .table_count = embeddings.tables.count,
      .width = pools ? embeddings.tables.total_dim : embeddings.workload.dim,
      .batch = embeddings.request(turn).batch,
      .offsets = pools ? static_cast<const std::int64_t*>(offsets.get()) : nullptr,
      .terms = static_cast<const Term*>(uploaded_terms.get()),
      .weight = embeddings.initial};
  return verify(place, output, lookup, rounding_error({embeddings.workload.output}));
}

}  // namespace gpubench::tbe::reference
