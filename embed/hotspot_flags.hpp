#pragma once

#include <string_view>

#include "embed/settings.hpp"

namespace craton::embed {

// Applies what follows "-XX:", as in "+UseG1GC" or "MaxRAMPercentage=75". False for a flag that is neither honoured
// nor known to be mere tuning.
Result<bool> apply_hotspot_flag(std::string_view flag, Settings& settings);

}  // namespace craton::embed
