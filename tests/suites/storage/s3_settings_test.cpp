// Addresses at AWS itself, which no test may contact.
#include "suites/storage/s3_settings.hpp"

#include <gtest/gtest.h>

#include <gpubench/error.hpp>

namespace gpubench::storage {
namespace {

TEST(S3Settings, AwsHasTheBucketInTheHostUnlessItsNameHasADot) {
  const S3Settings aws{.region = "eu-west-1"};
  EXPECT_EQ(aws.url({"data", "a b/c+d"}, {}),
            "https://data.s3.eu-west-1.amazonaws.com/a%20b/c%2Bd");
  EXPECT_EQ(aws.url({"my.data", "a"}, {}), "https://s3.eu-west-1.amazonaws.com/my.data/a");
}

TEST(S3Settings, AQueryIsSortedAndEncoded) {
  const S3Settings own{.endpoint = "http://127.0.0.1:1"};
  EXPECT_EQ(own.url({"data", ""}, {{"uploads", ""}, {"prefix", "a/é~"}}),
            "http://127.0.0.1:1/data?prefix=a%2F%C3%A9~&uploads=");
}

TEST(Location, ARelativeFolderLiesUnderTheRootAndNoneLeavesS3) {
  EXPECT_EQ(location_of("./data/", "s3://bucket").string(), "s3://bucket/data");
  EXPECT_EQ(location_of("s3://other/", "/mnt").string(), "s3://other");
  EXPECT_EQ(location_of("/data", "/mnt").string(), "/data");
  EXPECT_THROW(location_of("/data", "s3://bucket"), UsageError);
}

}  // namespace
}  // namespace gpubench::storage
