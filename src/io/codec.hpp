// Turns any struct that has a fields() into JSON, and back.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <type_traits>

#include <gpubench/detail/text.hpp>

#include "src/model/results.hpp"
#include "src/model/validate.hpp"

namespace gpubench {

// Written keys keep their order. Read keys go into a tree, where lookups stay fast in any file.
using JsonOut = nlohmann::ordered_json;
using JsonIn = nlohmann::json;

// A value of the wrong kind. `place` is its path in the document, like .results[3].status.
class DecodeError : public std::runtime_error {
 public:
  explicit DecodeError(const std::string& cause, std::string path = "")
      : std::runtime_error(cause), place(std::move(path)) {}

  std::string with_place() const {
    return fmt::format("at {}: {}", place.empty() ? "the top level" : place, what());
  }

  std::string place;
};

namespace codec {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
concept Named = is_a<T, std::map> || std::same_as<T, Point>;

template <class T>
bool is_empty(const T& value) {
  if constexpr (is_a<T, std::optional>) {
    return !value.has_value();
  } else if constexpr (requires { value.empty(); }) {
    return value.empty();
  } else {
    return false;
  }
}

inline void expect(bool holds, std::string_view wanted, const JsonIn& found) {
  if (!holds) {
    const std::string shown = found.is_primitive() ? found.dump().substr(0, 60) : found.type_name();
    throw DecodeError(fmt::format("expected {}, found {}", wanted, shown));
  }
}

// The place is spelled only on the way out of an error, so good files do not pay for it.
void within(const auto& spell_place, const auto& decode_part) {
  try {
    decode_part();
  } catch (DecodeError& error) {
    error.place.insert(0, spell_place());
    throw;
  }
}

}  // namespace codec

template <class T>
JsonOut encode(const T& value) {
  if constexpr (codec::is_a<T, std::optional>) {
    return encode(*value);
  } else if constexpr (std::same_as<T, Value>) {
    if (value.kind() == Value::Kind::text) {
      return value.text();
    }
    return value.kind() == Value::Kind::real ? JsonOut(value.real()) : JsonOut(value.integer());
  } else if constexpr (std::is_enum_v<T>) {
    return names_of(value).at(static_cast<std::size_t>(value));
  } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    return value;
  } else if constexpr (codec::is_a<T, std::vector>) {
    JsonOut array = JsonOut::array();
    for (const auto& element : value) {
      array.push_back(encode(element));
    }
    return array;
  } else if constexpr (codec::Named<T>) {
    JsonOut object = JsonOut::object();
    for (const auto& [key, element] : value) {
      object[key] = encode(element);
    }
    return object;
  } else {
    JsonOut object = JsonOut::object();
    T::fields(value, [&](const char* key, const auto& member, auto... required) {
      if (sizeof...(required) > 0 || !codec::is_empty(member)) {
        object[key] = encode(member);
      }
    });
    return object;
  }
}

inline void decode(const JsonIn& json, bool& value) {
  codec::expect(json.is_boolean(), "true or false", json);
  value = json.get<bool>();
}

inline void decode(const JsonIn& json, double& value) {
  codec::expect(json.is_number(), "a number", json);
  value = json.get<double>();
}

inline bool is_whole_number(const JsonIn& json) {
  if (json.is_number_float()) {
    const auto number = json.get<double>();
    return std::abs(number) < 0x1p63 && number == std::trunc(number);
  }
  constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
  return json.is_number_unsigned() ? json.get<std::uint64_t>() <= largest : json.is_number();
}

inline void decode(const JsonIn& json, std::int64_t& value) {
  codec::expect(is_whole_number(json), "a whole number", json);
  value = json.get<std::int64_t>();
}

inline void decode(const JsonIn& json, std::string& value) {
  codec::expect(json.is_string(), "text", json);
  value = json.get<std::string>();
}

inline void decode(const JsonIn& json, Value& value) {
  if (json.is_number_integer() && is_whole_number(json)) {
    value = json.get<std::int64_t>();
  } else if (json.is_number()) {
    value = json.get<double>();
  } else {
    codec::expect(json.is_string() || json.is_boolean(), "a number or text", json);
    value = json.is_string() ? json.get<std::string>() : json.dump();
  }
}

// Keys that fields() does not name are ignored, and null counts as absent.
template <class T>
void decode(const JsonIn& json, T& value) {
  if constexpr (codec::is_a<T, std::optional>) {
    decode(json, value.emplace());
  } else if constexpr (std::is_enum_v<T>) {
    constexpr auto names = names_of(T{});
    const auto name = std::ranges::find(names, json.is_string() ? json.get<std::string>() : "");
    if (name == names.end()) {
      codec::expect(false, fmt::format("one of {}", fmt::join(names, ", ")), json);
    }
    value = static_cast<T>(name - names.begin());
  } else if constexpr (codec::is_a<T, std::vector>) {
    codec::expect(json.is_array(), "a list", json);
    value.clear();
    for (const JsonIn& element : json) {
      codec::within([&] { return fmt::format("[{}]", value.size() - 1); },
                    [&] { decode(element, value.emplace_back()); });
    }
  } else if constexpr (std::same_as<T, Point>) {
    std::map<std::string, Value> entries;
    decode(json, entries);
    codec::expect(entries.size() <= max_axes, "at most 256 axes", json);
    for (auto& [axis, entry] : entries) {
      value.set(axis, std::move(entry));
    }
  } else if constexpr (codec::is_a<T, std::map>) {
    codec::expect(json.is_object(), "an object", json);
    for (const auto& item : json.items()) {
      if (!item.value().is_null()) {
        codec::within([&] { return "." + item.key(); },
                      [&] { decode(item.value(), value[item.key()]); });
      }
    }
  } else {
    codec::expect(json.is_object(), "an object", json);
    T::fields(value, [&](const char* key, auto& member, auto... required) {
      const auto found = json.find(key);
      if (found != json.end() && !found->is_null()) {
        codec::within([&] { return std::string(".") + key; }, [&] { decode(*found, member); });
      } else if (sizeof...(required) > 0) {
        throw DecodeError(fmt::format("'{}' is missing", key));
      }
    });
  }
}

template <class T>
T decoded(const JsonIn& json) {
  T value{};
  decode(json, value);
  return value;
}

// Bytes that are not UTF-8 become U+FFFD, so that the output is always valid JSON. JSON allows the
// control characters from U+007F on, but a terminal obeys them; where there is one, all is escaped.
inline std::string json_text(const JsonOut& json, int indent = -1) {
  std::string text = json.dump(indent, ' ', false, JsonOut::error_handler_t::replace);
  return has_high_control(text) ? json.dump(indent, ' ', true, JsonOut::error_handler_t::replace)
                                : text;
}

// `head`, whose last key holds an empty list, with that list filled at one item per line.
std::string json_with_lines(const JsonOut& head, const auto& items, const auto& object_of) {
  std::string text = json_text(head, 2);
  text.erase(text.rfind(']'));
  std::string_view separator = "\n    ";
  for (const auto& item : items) {
    text += std::exchange(separator, ",\n    ");
    text += json_text(object_of(item));
  }
  text += "\n  ]\n}\n";
  return text;
}

}  // namespace gpubench
