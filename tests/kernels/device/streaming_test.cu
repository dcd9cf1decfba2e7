#include <cstring>
#include <numeric>

#include <gpubench/detail/streaming.hpp>
#include <gpubench/generators.hpp>

#include "tests/kernels/guarded.hpp"

namespace gpubench::streaming {
namespace {

using GpuStreaming = GpuTest;

TEST_F(GpuStreaming, CopiesReadsAndWritesEveryByte) {
  for (const std::int64_t bytes : {1, 16, 4099, 70001}) {
    std::vector<std::uint32_t> words((bytes + 3) / 4);
    std::vector<std::uint8_t> values(bytes);
    std::ranges::generate(values, [i = 0]() mutable { return RandomBits{1}(i++); });
    std::memcpy(words.data(), values.data(), bytes);
    const Guarded<std::uint8_t> from(bytes);
    const Guarded<std::uint8_t> to(bytes);
    const Guarded<std::uint32_t> partial_sums(partial_sum_count(bytes));
    from.upload(values);

    copy(to.data(), from.data(), bytes, nullptr);
    EXPECT_TRUE(to.contents() == values) << bytes;

    read(from.data(), bytes, partial_sums.data(), nullptr);
    const std::vector<std::uint32_t> sums = partial_sums.contents();
    EXPECT_EQ(std::reduce(sums.begin(), sums.end()), std::reduce(words.begin(), words.end()));

    write(to.data(), 0x03020100, bytes, nullptr);
    std::ranges::generate(values, [i = 0]() mutable { return i++ % 4; });
    EXPECT_TRUE(to.contents() == values) << bytes;
  }
}

}  // namespace
}  // namespace gpubench::streaming
