// The frame of an HTML page that holds all that it needs: its style, its data and its script.
#pragma once

#include <string>
#include <string_view>

namespace gpubench {

// An element from which the script can read `json`.
std::string json_element(const std::string& source, const std::string& json);

// `own_script` follows the scripts that all pages share.
std::string offline_page(std::string_view command, std::string_view data,
                         std::string_view own_script);

}  // namespace gpubench
