// The row formats against values worked out from FBGEMM's definition. The suite's checks then hold
// the GPU's kernels to the same decoding as the host's.
#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "kernels/tbe/host.hpp"
#include "suites/tbe/workload.hpp"

namespace gpubench::tbe {
namespace {

std::vector<float> decoded(RowFormat format, std::array<std::uint8_t, row_alignment> bytes) {
  constexpr int dim = 4;
  alignas(row_alignment) auto row = bytes;
  const Table table{.rows = 1, .dim = dim, .stride = row_alignment};
  const std::array<std::int64_t, 2> zero_and_one{0, 1};
  std::vector<float> values(dim);
  host::inference(
      {{.each = &table, .count = 1, .total_dim = dim, .weights = {row.data()}}, dim, &format},
      {.ids = zero_and_one.data(), .offsets = zero_and_one.data(), .batch = 1, .id_count = 1},
      {values.data()}, [](std::int64_t count, const auto& work) { work(0, count); });
  return values;
}

// The scale is 0.5 (0x3800), and the bias is -2 (0xc000).
TEST(RowFormats, IntegerCodesFollowTheHeaderWithTheirLowestBitsFirst) {
  EXPECT_EQ(decoded(RowFormat::i8, {0, 0x38, 0, 0xc0, 0, 1, 128, 255}),
            (std::vector<float>{-2, -1.5, 62, 125.5}));
  EXPECT_EQ(decoded(RowFormat::i4, {0, 0x38, 0, 0xc0, 0x10, 0xf8}),
            (std::vector<float>{-2, -1.5, 2, 5.5}));
  EXPECT_EQ(decoded(RowFormat::i2, {0, 0x38, 0, 0xc0, 0b11'10'01'00}),
            (std::vector<float>{-2, -1.5, -1, -0.5}));
}

TEST(RowFormats, Fp8HasSubnormalsAndNoNan) {
  EXPECT_EQ(decoded(RowFormat::fp8, {0x38, 0x01, 0x7f, 0xff}),
            (std::vector<float>{1, 0x1p-9, 480, -480}));
}

TEST(RowFormats, RowsArePaddedTo16BytesAndTablesTo128) {
  using enum RowFormat;
  const Layout layout =
      layout_of({.tables = 5,
                 .rows = 3,
                 .dim = 256,
                 .formats = PerTable(std::vector{i8, i4, i2, fp8, RowFormat::f16})},
                {});
  std::vector<std::pair<std::int64_t, int>> starts_and_strides;
  starts_and_strides.reserve(layout.each.size());
  for (const Table& table : layout.each) {
    starts_and_strides.emplace_back(table.first_element, table.stride);
  }
  EXPECT_EQ(starts_and_strides, (decltype(starts_and_strides){
                                    {0, 272}, {896, 144}, {1408, 80}, {1664, 256}, {2432, 512}}));
}

TEST(RowMap, KeepsEachRowOnceAndPrunesTheOtherIds) {
  const RowMap map(101, 0.3, {1});
  std::vector<int> uses(71);
  for (int id = 0; id < 101; ++id) {
    if (map(id) != pruned) {
      ++uses.at(map(id));
    }
  }
  EXPECT_EQ(uses, std::vector<int>(71, 1));
}

}  // namespace
}  // namespace gpubench::tbe
