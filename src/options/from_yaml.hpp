#pragma once

#include "base/yaml.hpp"
#include "options/options.hpp"

namespace statsreduce {

/// Sets options from a mapping whose keys are their long names, without the dashes. A list repeats an option, and so
/// does a mapping, as `KEY=VALUE`. The caller reads `callers_key` itself. A mistake names the file and the line.
void set_from_yaml(const Options& options, const Yaml& mapping, std::string_view callers_key);

}  // namespace statsreduce
