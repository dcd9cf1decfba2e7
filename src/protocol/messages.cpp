#include "src/protocol/messages.hpp"

#include <gpubench/error.hpp>

#include "src/io/codec.hpp"
#include "src/io/results_json.hpp"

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
  // A worker may die in the middle of a line; its death is reported, and the partial line ignored.
  JsonIn message = JsonIn::parse(line.substr(start + tag.size()), nullptr, false);
  return message.is_discarded() ? std::nullopt
                                : std::optional<JsonIn>(std::in_place, std::move(message));
}

// Another build may have phases that this one does not know.
void accept_unknown_phase(JsonIn& progress) {
  const std::string name = progress.value("phase", "");
  if (std::ranges::count(names_of(Phase{}), name) == 0) {
    progress["phase"] = names_of(Phase{}).back();
    progress["detail"] = name;
  }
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

std::optional<Request> parse_request(std::string_view line) {
  const auto message = untagged(line);
  if (!message) {
    return std::nullopt;
  }
  auto request = decoded<Request>(*message);
  if (request.spec) {
    order_params_as_in_id(*request.spec);
  }
  return request;
}

std::optional<Reply> parse_reply(std::string_view line) {
  auto message = untagged(line);
  if (!message) {
    return std::nullopt;
  }
  if (message->contains("progress")) {
    accept_unknown_phase((*message)["progress"]);
  }
  auto reply = decoded<Reply>(*message);
  std::ranges::for_each(reply.cases, order_params_as_in_id);
  for (SearchSpace& space : reply.spaces) {
    order_params_as_in_id(space.workload);
  }
  return reply;
}

}  // namespace gpubench
