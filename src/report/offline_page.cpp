#include "src/report/offline_page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "src/support/markup.hpp"

namespace gpubench {
namespace {

constexpr std::string_view frame =
#include "page_frame.inc"
    ;
constexpr std::string_view style =
#include "page_style.inc"
    ;
constexpr std::string_view shared_script =
#include "shared_script.inc"
    ;

}  // namespace

std::string json_element(const std::string& source, const std::string& json) {
  // Without a "<", no name can end the element.
  return fmt::format("<script type=\"application/json\" data-source=\"{}\">{}</script>\n",
                     xml_text(source), boost::replace_all_copy(json, "<", "\\u003c"));
}

std::string offline_page(std::string_view command, std::string_view data,
                         std::string_view own_script) {
  return fmt::format(fmt::runtime(frame), fmt::arg("command", command), fmt::arg("style", style),
                     fmt::arg("data", data),
                     fmt::arg("script", fmt::format("{}{}", shared_script, own_script)));
}

}  // namespace gpubench
