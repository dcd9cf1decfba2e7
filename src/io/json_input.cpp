#include "src/io/json_input.hpp"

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

// Calls `visit` with the place of each byte outside the strings.
void scan_structure(std::string_view text, const auto& visit) {
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      in_string = !in_string;
    } else if (in_string) {
      i += text[i] == '\\' ? 1 : 0;
    } else {
      visit(i);
    }
  }
}

void refuse_deep_nesting(std::string_view text, const std::string& path) {
  int depth = 0;
  scan_structure(text, [&](std::size_t i) {
    depth += text[i] == '{' || text[i] == '[' ? 1 : 0;
    depth -= (text[i] == '}' || text[i] == ']') && depth > 0 ? 1 : 0;
    if (depth > max_nesting) {
      throw UsageError(fmt::format("{}: at byte {}: nested deeper than the limit of {} levels",
                                   path, i + 1, max_nesting));
    }
  });
}

// The length of the NaN or infinity, in any of C's and JavaScript's spellings, that starts the
// text.
std::size_t non_finite_length(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"}) {
    if (text.substr(sign).starts_with(word)) {
      return sign + word.size();
    }
  }
  return 0;
}

}  // namespace

std::string read_input_file(const std::string& path) {
  const auto too_large = [&] {
    return UsageError(fmt::format("{}: larger than the limit of {} MiB; split the run with --shard",
                                  path, max_input_bytes >> 20));
  };
  std::error_code no_size;  // a pipe has none
  const auto size = std::filesystem::file_size(path, no_size);
  if (!no_size && size > max_input_bytes) {
    throw too_large();
  }
  std::ifstream file(path, std::ios::binary);
  std::string text;
  text.reserve(no_size ? 0 : size);
  std::vector<char> block(std::size_t{1} << 16);
  while (file) {
    file.read(block.data(), std::ssize(block));
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > max_input_bytes) {
      throw too_large();
    }
  }
  if (!file.eof()) {
    throw UsageError(fmt::format("{}: cannot be read: {}", path, std::strerror(errno)));
  }
  return text;
}

std::string quote_bare_nan(std::string text) {
  const std::string_view original = text;
  std::string quoted;
  std::size_t copied = 0;
  scan_structure(original, [&](std::size_t i) {
    const bool may_start = original[i] == '-' || original[i] >= 'I';
    const std::size_t length = may_start && i >= copied ? non_finite_length(original.substr(i)) : 0;
    if (length > 0) {
      quoted += original.substr(copied, i - copied);
      quoted += fmt::format("\"{}\"", original.substr(i, length));
      copied = i + length;
    }
  });
  if (copied == 0) {
    return text;
  }
  quoted += original.substr(copied);
  return quoted;
}

nlohmann::json parse_json(std::string_view text, const std::string& path) {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw UsageError(path + ": the file is empty");
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.substr(0, 2).find('\0') != std::string_view::npos) {
    throw UsageError(path + ": at byte 1: the file is UTF-16 or binary; save it as UTF-8");
  }
  refuse_deep_nesting(text, path);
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
