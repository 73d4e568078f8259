#pragma once

#include <string>

#include "output/style.hpp"
#include "stats/distance.hpp"
#include "stats/tuples.hpp"
#include "stats/validity.hpp"

namespace statsreduce {

std::string render_ustat(const Ustat& ustat, const Style& style);
std::string render_verdict(const Verdict& verdict, const Style& style);
std::string render_comparison(const Comparison& comparison, const Style& style);

}  // namespace statsreduce
