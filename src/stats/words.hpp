#pragma once

#include "sketch/pass.hpp"
#include "stats/tuples.hpp"

// Algorithm 1. The files, in order, are one word of characters. A file's byte order mark and last line end are not
// part of it, and CRLF is one character.

namespace statsreduce {

/// Samples positions, with the `k` characters from each, into the node sample's reservoir.
std::unique_ptr<PieceReader> make_word_reader(const SiteReading& reading, unsigned k);

/// Joins the files, and completes the subwords that run from one into the next.
LabelledSample label_positions(const Partial& pass, unsigned k);

}  // namespace statsreduce
