#pragma once

#include <string_view>

// Text files that CMake builds into the program (src/CMakeLists.txt), so that it needs none at run time.

namespace statsreduce::resources {

extern const std::string_view cluster_yaml;
extern const std::string_view queries_yaml;
extern const std::string_view orders_dtd;
extern const std::string_view report_css;

}  // namespace statsreduce::resources
