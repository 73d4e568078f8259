#pragma once

#include <string>
#include <string_view>

namespace statsreduce {

/// Appends XML that the scanner has accepted, without the flaws that it reads and other parsers refuse. A bare `&`
/// becomes `&amp;`, and a control character U+FFFD. `raw` starts and ends outside comments and CDATA.
void append_mended(std::string& xml, std::string_view raw);

}  // namespace statsreduce
