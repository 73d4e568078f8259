#pragma once

#include "base/yaml.hpp"
#include "options/options.hpp"
#include "statsreduce/extract.hpp"
#include "statsreduce/query.hpp"
#include "statsreduce/windows.hpp"

// The one declaration of each option of a query: for the command line, for query files, and for `as_options`.

namespace statsreduce {

void declare_extraction(Options& options, Extraction& extraction);
void declare_verbatim(Options& options, bool& verbatim);
void declare_confidence(Options& options, double& confidence);

/// What one query asks.
void declare_question(Options& options, Query& query);
/// What the command line can also set for all queries of a file.
void declare_query_defaults(Options& options, Query& query);
void declare_window_query(Options& options, WindowQuery& query);

// From an item of a file, of which the caller reads `callers_key`.
Query read_query(const Yaml& item, Query defaults, std::string_view callers_key);
WindowQuery read_window_query(const Yaml& item, std::string_view callers_key);

}  // namespace statsreduce
