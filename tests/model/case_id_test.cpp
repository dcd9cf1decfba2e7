#include "src/model/case_id.hpp"

#include <gtest/gtest.h>

#include <gpubench/error.hpp>

namespace gpubench {
namespace {

TEST(CaseId, SpellsAxesInTheirOrder) {
  EXPECT_EQ(spell_id("s", "b", {{"n", 4096}, {"alpha", 1.15}, {"whole", 1e6}, {"variant", "x"}}),
            "s/b[n=4096,alpha=1.15,whole=1000000,variant=x]");
}

TEST(CaseId, AwkwardTextSurvivesParsing) {
  const Point params{{"folder", "/a,b/[c]=\\d"}, {"next", "e"}};
  const ParsedId parsed = parse_id(spell_id("s", "b", params));
  EXPECT_EQ(parsed.suite, "s");
  EXPECT_EQ(parsed.benchmark, "b");
  EXPECT_EQ(parsed.params, params);
}

TEST(CaseId, MalformedIdsAreRefused) {
  for (const char* id : {"", "s/b", "b[n=1]", "s/b[n=1", "s/b[n]", "s[a/b=1]"}) {
    EXPECT_THROW(parse_id(id), UsageError) << id;
  }
}

TEST(CaseId, IdentityIgnoresOrderAndTheKindOfNumber) {
  EXPECT_EQ(identity("s", "b", {{"a", 1}, {"b", 2.0}}), identity("s", "b", {{"b", 2}, {"a", 1.0}}));
  EXPECT_NE(identity("s", "b", {{"a", "1,b=2"}}), identity("s", "b", {{"a", 1}, {"b", 2}}));
}

TEST(CaseId, RerunCommandIsQuotedForTheShell) {
  const CaseResult result{{.id = "s/b[name=it's $HOME]", .backend = "host"}};
  EXPECT_EQ(rerun_command(result, {.settings = {{"seed", 7}}}),
            R"(gpubench run --case 's/b[name=it'\''s $HOME]' --device host --seed 7)");
}

TEST(CaseId, RerunCommandKeepsTheGpusAndTheLauncher) {
  const Context context{.command = {"gpubench", "run", "--launcher", "srun -p big"},
                        .devices = {{.index = 0}, {.index = 2}}};
  CaseResult result;
  result.id = "a/b[]";
  result.processes = 2;
  EXPECT_EQ(rerun_command(result, context),
            "gpubench run --case 'a/b[]' --device 0,2 --launcher 'srun -p big'");
  result.processes = CaseResult{}.processes;
  EXPECT_EQ(rerun_command(result, {.command = context.command, .devices = {{.index = 0}}}),
            "gpubench run --case 'a/b[]'");
}

}  // namespace
}  // namespace gpubench
