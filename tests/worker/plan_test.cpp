#include "src/worker/catalog/plan.hpp"

#include <gmock/gmock.h>

#include <set>

#include <gpubench/error.hpp>

namespace gpubench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const Benchmark declared =
    Benchmark("plan", "shapes", [](Case&) {})
        .axis("variant", {"a", "b"})
        .axis("n", {1024}, {.host_limit = 16})
        .axis("rate", {0.5})
        .axis("extra", {7},
              {.exists_if = [](const Point& point) { return point["rate"].real() > 1; }})
        .sweep("n", over("n", {8, 1024, 4096}))
        .sweep("pairs", zip(over("n", {8, 9}), over("rate", {0.5, 2.0})))
        .only_if([](const Point& point) { return point["n"].integer() != 13; })
        .compare("variant", "a")
        .on_request();

std::vector<std::string> planned(Selection selection, Backend backend = Backend::cuda) {
  if (selection.cases.empty()) {
    selection.benchmarks = {"plan/shapes"};
  }
  std::vector<std::string> axes;
  for (const PlannedCase& one : make_plan(registered_benchmarks(), selection, {backend}).cases) {
    const std::size_t start = one.id.find('[') + 1;
    axes.push_back(one.id.substr(start, one.id.find(",cache=") - start));
  }
  return axes;
}

TEST(Plan, VariantsOfAShapeRunBackToBack) {
  EXPECT_THAT(planned({.sets = {"n=1,2"}}),
              ElementsAre("variant=a,n=1,rate=0.5", "variant=b,n=1,rate=0.5",
                          "variant=a,n=2,rate=0.5", "variant=b,n=2,rate=0.5"));
}

TEST(Plan, EqualCasesRunOnceAndAnAxisMayDependOnAnother) {
  EXPECT_THAT(planned({.sweeps = {"n", "pairs"}, .sets = {"variant=a"}}),
              ElementsAre("variant=a,n=8,rate=0.5", "variant=a,n=1024,rate=0.5",
                          "variant=a,n=4096,rate=0.5", "variant=a,n=9,rate=2,extra=7"));
}

TEST(Plan, TheHostShrinksDefaultsButNotSetValues) {
  EXPECT_THAT(planned({.sweeps = {"n"}, .sets = {"variant=a"}}, Backend::host),
              ElementsAre("variant=a,n=8,rate=0.5", "variant=a,n=16,rate=0.5"));
  EXPECT_THAT(planned({.sets = {"variant=a", "n=2^10"}}, Backend::host),
              ElementsAre("variant=a,n=1024,rate=0.5"));
}

TEST(Plan, ValuesAreReadAsTyped) {
  EXPECT_EQ(planned({.sets = {" N = 1KiB , 1e3, 12:14:1 ", "VARIANT=A"}}),
            planned({.sets = {"n=1024,1000,12,14", "variant=a"}}));
}

TEST(Plan, ACaseIsFoundByItsIdInAnyOrder) {
  EXPECT_THAT(planned({.cases = {"plan/shapes[cache=hot,rate=0.50,n=3,variant=b]"}}),
              ElementsAre("variant=b,n=3,rate=0.5"));
}

TEST(Plan, ShardsSplitThePlanAndKeepRivalsTogether) {
  std::multiset<std::string> seen;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    const auto part = planned({.sets = {"n=20:119:1"}, .shard = shard});
    EXPECT_GT(part.size(), 30U);
    const auto of_a =
        std::ranges::count_if(part, [](auto& axes) { return axes.starts_with("variant=a"); });
    EXPECT_EQ(2 * of_a, std::ssize(part));
    seen.insert(part.begin(), part.end());
  }
  const auto whole = planned({.sets = {"n=20:119:1"}});
  EXPECT_EQ(seen, std::multiset(whole.begin(), whole.end()));
}

TEST(Plan, MistakesAreRefusedWithTheirCause) {
  const std::map<std::string, std::string> causes{
      {"varient=a", "variant"}, {"n=0", "from 1"}, {"n=-4", "from 1"},    {"n=2^70", "from 1"},
      {"n=1.5", "whole"},       {"n=13", "empty"}, {"n=1:60000:1", "100"}};
  for (const auto& cause : causes) {
    EXPECT_THAT([&] { planned({.sets = {cause.first}}); },
                ThrowsMessage<UsageError>(HasSubstr(cause.second)))
        << cause.first;
  }
}

TEST(Registry, AnAxisMayNotTakeAColumnsName) {
  const Definition clashing{
      .suite = "a", .name = "b", .body = [](Case&) {}, .axes = {{"median_us", {1}, {}}}};
  EXPECT_THAT([&] { validate(clashing); }, ThrowsMessage<UsageError>(HasSubstr("median_us")));
}

}  // namespace
}  // namespace gpubench
