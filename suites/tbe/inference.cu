// The inference benchmark: random quantised tables, and the reference that decodes them.
#include "suites/tbe/axes.hpp"
#include "suites/tbe/forward_reference.hpp"

namespace gpubench::tbe {
namespace {

// Random codes, with the scales and biases of FBGEMM's benchmark.
struct RandomWord {
  Tables tables;
  const RowFormat* formats;
  RandomBits bits;

  GPUBENCH_HOST_DEVICE static std::uint32_t halves(float low, float high) {
    const f16 pair[] = {convert<f16>(low), convert<f16>(high)};
    std::uint32_t word = 0;
    memcpy(&word, static_cast<const void*>(pair), sizeof word);
    return word;
  }

  GPUBENCH_HOST_DEVICE std::uint32_t operator()(std::int64_t index) const {
    const Table* table =
        reference::table_at(tables.each, tables.count, 4 * index, &Table::first_element);
    const RowFormat format = formats[table - tables.each];
    const RandomBits own{bits(index)};
    if (format == RowFormat::f16) {
      return halves(Uniform{own, -1, 1}(0), Uniform{own, -1, 1}(1));
    }
    if (format == RowFormat::fp8 || (4 * index - table->first_element) % table->stride != 0) {
      return static_cast<std::uint32_t>(own.key);
    }
    const float max_scale = format == RowFormat::i8 ? 0.01F : format == RowFormat::i4 ? 0.1F : 1.0F;
    return halves(Uniform{own, max_scale / 10, max_scale}(0), Normal{own, -2, 2}(1));
  }
};

// Decodes the rows by the definition of their format.
struct SumQuantisedRows {
  const std::uint8_t* bytes;
  const RowFormat* formats;

  GPUBENCH_HOST_DEVICE double half_at(std::int64_t byte) const {
    return convert<double>(*reinterpret_cast<const f16*>(bytes + byte));
  }

  GPUBENCH_HOST_DEVICE double fp8_at(std::int64_t byte) const {
    const int exponent = bytes[byte] / 8 % 16;
    const double fraction = bytes[byte] % 8 / 8.0;
    const double size = exponent == 0 ? fraction / 64 : (1 + fraction) * (1 << exponent) / 128;
    return bytes[byte] < 128 ? size : -size;
  }

  GPUBENCH_HOST_DEVICE reference::Estimate operator()(const reference::Term* begin,
                                                      const reference::Term* end,
                                                      std::int64_t column) const {
    const auto sum = [&](const auto& value_in_row) {
      return reference::sum_of(begin, end, 0, value_in_row);
    };
    const RowFormat format = formats[begin->table];
    if (format == RowFormat::f16) {
      return sum([&](std::int64_t row) { return half_at(row + 2 * column); });
    }
    if (format == RowFormat::fp8) {
      return sum([&](std::int64_t row) { return fp8_at(row + column); });
    }
    // A kernel may sum the two parts apart, so each has its own bound.
    const int bits = bits_of(format);
    const reference::Estimate codes = sum([&](std::int64_t row) {
      return half_at(row) *
             (bytes[row + 4 + column * bits / 8] >> (column * bits % 8) & ((1 << bits) - 1));
    });
    const reference::Estimate biases = sum([&](std::int64_t row) { return half_at(row + 2); });
    return {codes.value + biases.value, codes.error_bound + biases.error_bound};
  }
};

struct RowOfKey {
  Tables tables;
  const RowMap* maps;

  GPUBENCH_HOST_DEVICE int operator()(std::int64_t key) const {
    const Table* table = reference::table_at(tables.each, tables.count, key, &Table::first_key);
    return maps[table - tables.each](key - table->first_key);
  }
};

// Not an input of the case: on other values, a row could lie outside its table.
Allocation make_row_of_key(Place place, const Lookups& lookups) {
  if (lookups.layout.row_maps.empty()) {
    return {};
  }
  const std::int64_t keys = lookups.tables.total_rows;
  Allocation rows = allocate(place, keys, sizeof(int));
  const Allocation maps = uploaded(place, lookups.layout.row_maps);
  fill(place, Buffer<int>(static_cast<int*>(rows.get()), keys),
       RowOfKey{lookups.tables, static_cast<const RowMap*>(maps.get())});
  int last = 0;  // waits for the fill, which needs the maps
  copy_and_wait(place, &last, rows.get(), sizeof last);
  return rows;
}

void inference(Case& c) {
  Lookups lookups(c, Purpose::inference);
  QuantisedTables quantised{.tables = lookups.tables};
  std::vector<RowFormat> host_formats;
  for (const Table& table : lookups.layout.each) {
    host_formats.push_back((*lookups.workload.formats)[std::ssize(host_formats)]);
    quantised.largest_dim = std::max(quantised.largest_dim, table.dim);
  }
  const Allocation formats = uploaded(c.place(), host_formats);
  quantised.formats = static_cast<const RowFormat*>(formats.get());
  void* const words =
      c.input<std::uint32_t>("tables", lookups.layout.elements / 4,
                             RandomWord{lookups.tables, quantised.formats, lookups.weight_bits},
                             lookups.table_memory())
          .data();
  quantised.tables.weights.data = words;
  const Allocation row_of_key = make_row_of_key(c.place(), lookups);
  quantised.row_of_key = static_cast<const int*>(row_of_key.get());
  lookups.prepare_requests();

  const Elements output = reference::checked_output(
      c, lookups, SumQuantisedRows{static_cast<const std::uint8_t*>(words), quantised.formats});
  c.work(lookups.work(1, 0));
  c.operands(quantised, lookups.current_request(), output);
  [[maybe_unused]] const bool is_tuned = c.text("variant") == "tuned";
  c.measure([&]([[maybe_unused]] Stream stream) {
    const Request request = lookups.request(c.turn());
    if (c.on_host()) {
      host::inference(quantised, request, output, split_rows);
    } else if constexpr (built_for_gpu) {
      (is_tuned ? inference_tuned : inference_plain)(quantised, request, output, stream);
    }
  });
  lookups.report(1);
}

GPUBENCH_HANDLE =
    declare_pass("inference", Purpose::inference, inference)
        .takes_variants("tbe::QuantisedTables, std::function<tbe::Request()>, tbe::Elements output")
        .describe("Looks up and pools bags of quantised rows, which may be pruned");

}  // namespace
}  // namespace gpubench::tbe
