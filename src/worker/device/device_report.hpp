// What `gpubench devices` prints.
#pragma once

#include <string>

namespace gpubench {

std::string devices_text();

}  // namespace gpubench
