// Splitting, matching and quoting what users type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpubench {

std::string trimmed(std::string_view text);

// Names match whatever their letter case.
bool same_name(std::string_view a, std::string_view b);

// Puts a backslash before each of `special`, and before each backslash.
std::string backslash_escaped(std::string_view text, std::string_view special);

// Splits at each separator that no backslash escapes, and removes the escapes.
std::vector<std::string> split_unescaped(std::string_view text, char separator);

// "key = value" as its trimmed halves; nothing without a key or an equals sign.
std::optional<std::pair<std::string, std::string>> split_assignment(std::string_view text);

std::string shell_quoted(std::string_view text);

// With a leading ~ as the home folder, which shells leave alone after --flag= or a.key=.
std::string home_expanded(const std::string& path);

// Control characters made visible, so that users' text cannot break a line or steer a terminal.
std::string printable(std::string_view text);
bool has_high_control(std::string_view text);  // U+007F to U+009F

// "did you mean 'a' or 'b'?" for the known names nearest to a mistyped one, else all of them.
std::string suggestion(std::string_view mistyped, const std::vector<std::string>& known);

// FNV-1a: the same in every release, since shards depend on it.
std::uint64_t stable_hash(std::string_view text);

}  // namespace gpubench
