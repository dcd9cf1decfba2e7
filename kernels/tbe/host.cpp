#include "kernels/tbe/host.hpp"

#include <algorithm>
#include <vector>

#include "kernels/tbe/arithmetic.hpp"
#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/quantised_row.hpp"

namespace gpubench::tbe::host {
namespace {

void add_row(std::vector<float>& sum, Elements from, std::int64_t element, float scale) {
  with_type(from, [&](const auto* data) {
    for (std::size_t column = 0; column < sum.size(); ++column) {
      sum[column] += scale * static_cast<float>(data[element + column]);
    }
  });
}

void store_row(const std::vector<float>& row, Elements to, std::int64_t element,
               Rounding rounding = {}) {
  with_type(to, [&]<class T>(T* data) {
    for (const float value : row) {
      data[element] = static_cast<T>(rounded<T>(value, rounding, element));
      ++element;
    }
  });
}

struct Term {
  Key key;
  float scale;
  std::int64_t element;  // of the gradient
};

std::vector<Term> sorted_terms(const Tables& tables, const Request& request) {
  std::vector<Term> terms;
  terms.reserve(request.id_count);
  for (int number = 0; number < bag_count(tables, request); ++number) {
    const Bag bag(tables, request, number);
    for (int position = bag.begin; position < bag.end; ++position) {
      terms.push_back({bag.key(position), bag.scale(position), bag.output_element(position)});
    }
  }
  std::ranges::stable_sort(terms, {}, &Term::key);
  return terms;
}

// Turns a row's gradient into what is to be added to the row, and updates the state.
void make_step(std::vector<float>& sum, const Optimizer& optimizer, Key key, std::int64_t element) {
  float rate = optimizer.rate;
  if (optimizer.method == Method::rowwise_adagrad) {
    double squares = 0;
    for (const float gradient : sum) {
      squares += gradient * gradient;
    }
    rate = adagrad_rate(optimizer, optimizer.state[key] +=
                                   static_cast<float>(squares / static_cast<double>(sum.size())));
  }
  for (float& gradient : sum) {
    if (optimizer.method == Method::adagrad) {
      rate = adagrad_rate(optimizer, optimizer.state[element++] += gradient * gradient);
    }
    gradient *= -rate;
  }
}

// add(sum, bag, position) adds one id's scaled row.
void pool(const Tables& tables, const Request& request, Elements output, const Splitter& split,
          const auto& add) {
  split(bag_count(tables, request), [&](std::int64_t first, std::int64_t end) {
    std::vector<float> sum;
    for (auto number = static_cast<int>(first); number < end; ++number) {
      const Bag bag(tables, request, number);
      sum.assign(bag.table.dim, 0);
      for (int position = bag.begin; position < bag.end; ++position) {
        add(sum, bag, position);
        if (request.pooling == Pooling::none) {
          store_row(sum, output, bag.output_element(position));
          sum.assign(bag.table.dim, 0);
        }
      }
      if (request.pooling != Pooling::none) {
        store_row(sum, output, bag.output_element(0));
      }
    }
  });
}

}  // namespace

void forward(const Tables& tables, const Request& request, Elements output, const Splitter& split) {
  pool(tables, request, output, split, [&](std::vector<float>& sum, const Bag& bag, int position) {
    add_row(sum, tables.weights, bag.table.element_of(bag.key(position)), bag.scale(position));
  });
}

void inference(const QuantisedTables& quantised, const Request& request, Elements output,
               const Splitter& split) {
  pool(quantised.tables, request, output, split,
       [&](std::vector<float>& sum, const Bag& bag, int position) {
         const int row = row_of(quantised, bag.table, bag.key(position));
         if (row == pruned) {
           return;
         }
         const QuantisedRow values(quantised, bag, row);
         const float scale = bag.scale(position);
         for (int column = 0; column < bag.table.dim; ++column) {
           sum[column] += scale * values[column];
         }
       });
}

void backward(const Tables& tables, const Request& request, Elements gradient,
              const Optimizer& optimizer, const Splitter& split) {
  const std::vector<Term> terms = sorted_terms(tables, request);
  split(std::ssize(terms), [&](std::int64_t first, std::int64_t end) {
    std::vector<float> sum;
    for (std::int64_t head = first; head < end; ++head) {
      const Key key = terms[head].key;
      if (head > 0 && terms[head - 1].key == key) {
        continue;
      }
      const Table& table = tables.holding(key);
      sum.assign(table.dim, 0);
      for (auto term = terms.begin() + head; term != terms.end() && term->key == key; ++term) {
        add_row(sum, gradient, term->element, term->scale);
      }
      if (optimizer.decay == Decay::l2) {
        add_row(sum, tables.weights, table.element_of(key), optimizer.weight_decay);
      }
      make_step(sum, optimizer, key, table.element_of(key));
      add_row(sum, tables.weights, table.element_of(key),
              optimizer.decay == Decay::decoupled ? decay_factor(optimizer) : 1);
      store_row(sum, tables.weights, table.element_of(key), optimizer.rounding);
    }
  });
}

}  // namespace gpubench::tbe::host
