#include "src/run/protocol.hpp"

#include <gpubench/error.hpp>

#include "src/results/codec.hpp"
#include "src/results/results_json.hpp"

namespace gpubench {
namespace {

constexpr std::string_view tag = "@gpubench ";

std::string tagged(const JsonOut& message) {
  return fmt::format("{}{}\n", tag, json_text(message));
}

std::optional<JsonIn> untagged(std::string_view line) {
  const std::size_t start = line.find(tag);
  if (start == std::string_view::npos) {
    return std::nullopt;
  }
  // A worker may die in the middle of a line; its death is reported, not the torn line.
  JsonIn message = JsonIn::parse(line.substr(start + tag.size()), nullptr, false);
  return message.is_discarded() ? std::nullopt
                                : std::optional<JsonIn>(std::in_place, std::move(message));
}

}  // namespace

std::map<std::string, Value> recorded(const Settings& settings) {
  return decoded<std::map<std::string, Value>>(encode(settings));
}

std::string line_of(const Request& request) {
  return tagged(encode(request));
}

std::string line_of(const Reply& reply) {
  return tagged(encode(reply));
}

// decode_case() puts the params back into the id's order.
std::optional<Request> parse_request(std::string_view line) {
  const auto message = untagged(line);
  if (!message) {
    return std::nullopt;
  }
  auto request = decoded<Request>(*message);
  if (request.blank) {
    request.blank = decode_case(message->at("blank"));
  }
  return request;
}

std::optional<Reply> parse_reply(std::string_view line) {
  auto message = untagged(line);
  if (!message) {
    return std::nullopt;
  }
  const JsonIn cases = std::move((*message)["cases"]);  // leaves null, which counts as absent
  auto reply = decoded<Reply>(*message);
  for (const JsonIn& result : cases) {
    reply.cases.push_back(decode_case(result));
  }
  return reply;
}

}  // namespace gpubench
