#pragma once

#include <optional>
#include <string>

#include "scan/scanner.hpp"

// A document as a list of events: `(name`, `@attribute=value`, `"text` and `)`.

namespace statsreduce::test {

constexpr char kEventEnd = '~';

/// Nothing if Expat refuses the document, or would need an external entity.
std::optional<std::string> expat_events(std::string_view xml);

bool expat_accepts(std::string_view xml);

/// Throws `Error`. A small `capacity` makes the automaton forget often.
std::string scanner_events(const std::string& xml, const ScanSettings& settings = {}, std::size_t capacity = 100000);

}  // namespace statsreduce::test
