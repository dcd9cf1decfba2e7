#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <numeric>
#include <set>

#include <gpubench/detail/text.hpp>

namespace gpubench {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

// U+0080 to U+009F. A terminal takes U+009B, for one, as the start of a command.
bool starts_with_c1(std::string_view text) {
  return text.size() > 1 && text[0] == '\xc2' &&
         (static_cast<unsigned char>(text[1]) & 0xe0U) == 0x80U;
}

}  // namespace

std::string trimmed(std::string_view text) {
  return boost::trim_copy(std::string(text));
}

// Not boost::iequals, which asks a locale about each letter: many ids are compared this way.
bool same_name(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter;
  };
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string backslash_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '\\' || special.find(letter) != std::string_view::npos) {
      escaped += '\\';
    }
    escaped += letter;
  }
  return escaped;
}

std::vector<std::string> split_unescaped(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == separator) {
      parts.emplace_back();
      continue;
    }
    if (text[i] == '\\' && i + 1 < text.size()) {
      ++i;
    }
    parts.back() += text[i];
  }
  return parts;
}

std::optional<std::pair<std::string, std::string>> split_assignment(std::string_view text) {
  const auto equals = text.find('=');
  const std::string key = trimmed(text.substr(0, equals));
  if (equals == std::string_view::npos || key.empty()) {
    return std::nullopt;
  }
  return std::pair{key, trimmed(text.substr(equals + 1))};
}

std::string shell_quoted(std::string_view text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.' ||
           letter == '/';
  });
  const std::string word(text);
  return plain ? word : "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

std::string home_expanded(const std::string& path) {
  const char* home = std::getenv("HOME");
  return home != nullptr && (path == "~" || path.starts_with("~/")) ? home + path.substr(1) : path;
}

bool has_high_control(std::string_view text) {
  for (std::size_t i = text.find('\xc2'); i != std::string_view::npos;
       i = text.find('\xc2', i + 1)) {
    if (starts_with_c1(text.substr(i))) {
      return true;
    }
  }
  return text.find('\x7f') != std::string_view::npos;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '\n') {
      shown += "\\n";
    } else if (starts_with_c1(text.substr(i))) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[++i]));
    } else if (std::iscntrl(byte) != 0) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string suggestion(std::string_view mistyped, const std::vector<std::string>& known) {
  const std::set<std::string> names(known.begin(), known.end());
  if (names.empty()) {
    return "there are none";
  }
  std::map<std::size_t, std::vector<std::string>> by_distance;
  for (const std::string& name : names) {
    by_distance[edit_distance(mistyped, name)].push_back(name);
  }
  const auto& [distance, nearest] = *by_distance.begin();
  const std::size_t letters = mistyped.size() - (mistyped.starts_with("--") ? 2 : 0);
  if (distance <= (letters + 1) / 2 && distance < letters) {
    return fmt::format("did you mean '{}'?", fmt::join(nearest, "' or '"));
  }
  return fmt::format("choose from {}", fmt::join(names, ", "));
}

std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const unsigned char byte : text) {
    hash = (hash ^ byte) * 0x100000001b3U;
  }
  return hash;
}

}  // namespace gpubench
