#include "src/results/json_input.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

#include <gpubench/error.hpp>

namespace gpubench {
namespace {

bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size() && depth <= deepest_nesting; ++i) {
    const char letter = text[i];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      i += letter == '\\' ? 1 : 0;
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if ((letter == '}' || letter == ']') && depth > 0) {
      --depth;
    }
  }
  return depth > deepest_nesting;
}

}  // namespace

std::string read_input_file(const std::string& path) {
  const auto too_large = [&] {
    return UsageError(fmt::format("{}: larger than the limit of {} MiB; split the run with --shard",
                                  path, largest_input_bytes >> 20));
  };
  std::error_code no_size;  // a pipe has none
  const auto size = std::filesystem::file_size(path, no_size);
  if (!no_size && size > largest_input_bytes) {
    throw too_large();
  }
  std::ifstream file(path, std::ios::binary);
  std::string text;
  text.reserve(no_size ? 0 : size);
  std::vector<char> block(std::size_t{1} << 16);
  while (file) {
    file.read(block.data(), std::ssize(block));
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > largest_input_bytes) {
      throw too_large();
    }
  }
  if (!file.eof()) {
    throw UsageError(fmt::format("{}: cannot be read: {}", path, std::strerror(errno)));
  }
  return text;
}

nlohmann::json parse_json(std::string_view text, const std::string& path) {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw UsageError(path + ": the file is empty");
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.substr(0, 2).find('\0') != std::string_view::npos) {
    throw UsageError(path + ": at byte 1: the file is UTF-16 or binary; save it as UTF-8");
  }
  if (nests_too_deeply(text)) {
    throw UsageError(
        fmt::format("{}: nested deeper than the limit of {} levels", path, deepest_nesting));
  }
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    const auto* syntax = dynamic_cast<const nlohmann::json::parse_error*>(&error);
    const bool cut_off = syntax != nullptr && syntax->byte > text.size();
    const std::string_view message = error.what();  // starts with the library's "[error id] "
    throw UsageError(fmt::format("{}: {}: {:.300}", path, cut_off ? "cut off" : "not valid JSON",
                                 message.substr(message.find("] ") + 2)));
  }
}

}  // namespace gpubench
