// The figures are those of datasets that DLIO made.
#include "suites/storage/layout.hpp"

#include <gtest/gtest.h>

namespace gpubench::storage {
namespace {

using Sides = std::vector<std::pair<std::int64_t, std::int64_t>>;

Config stock(const char* model) {
  return {model, "h100", "closed", {}};
}

Sides first_sides(const char* model, std::size_t count) {
  FileShapes shapes(stock(model));
  Sides sides(count);
  for (auto& [rows, columns] : sides) {
    const FileShape shape = shapes.next();
    rows = shape.rows;
    columns = shape.columns;
  }
  return sides;
}

TEST(Layout, ShapesFollowNumpysStream) {
  EXPECT_EQ(first_sides("unet3d", 4),
            (Sides{{15865, 14125}, {7745, 12083}, {13860, 10074}, {12856, 12413}}));
  EXPECT_EQ(first_sides("cosmoflow", 4),
            (Sides{{1709, 1696}, {1648, 1680}, {1694, 1665}, {1686, 1683}}));
  std::int64_t total = 0;
  for (const auto& [rows, columns] : first_sides("unet3d", 168)) {
    total += rows * columns;
  }
  EXPECT_EQ(total, 25'285'981'919);
}

TEST(Layout, FilesHaveDliosSizesAndNames) {
  EXPECT_EQ(file_bytes(stock("unet3d"), FileShapes(stock("unet3d")).next()), 15865 * 14125 + 498);
  EXPECT_EQ(file_bytes(stock("resnet50"), FileShapes(stock("resnet50")).next()), 142'993'053);
  EXPECT_EQ(data_file(stock("unet3d"), 7), "data/unet3d/train/img_007_of_168.npz");
  const Config nested("resnet50", "a100", "closed",
                      {{"dataset.num_subfolders_train", 10}, {"storage.storage_root", "/mnt"}});
  EXPECT_EQ(data_file(nested, 13), "/mnt/data/resnet50/train/03/img_0013_of_1024.tfrecord");
}

}  // namespace
}  // namespace gpubench::storage
