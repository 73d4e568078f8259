#pragma once

#include "extract/chunks.hpp"

// The matching records as XML: each as it was written, within the start and end tags of its ancestors.

namespace statsreduce {

/// The comment lets a later run replace the file, as it would no other XML.
constexpr std::string_view kSubsetProlog =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- A subset, by statsreduce extract -->\n";

std::unique_ptr<ChunkMaker> make_subset_maker(const ExtractPlan& plan);
std::unique_ptr<ChunkFile> make_subset_file(ChunkFile::Write write);

}  // namespace statsreduce
