#pragma once

#include "outline/outline.hpp"
#include "pass/pass.hpp"
#include "sketch/model/reservoir.hpp"
#include "structure/tuples.hpp"

// Algorithm 1. The files, in order, are one word of characters. A file's byte order mark and last line end are not
// part of it, and CRLF is one character.

namespace statsreduce {

struct WordSample {
  struct Position {
    std::uint64_t shard = 0;
    std::uint64_t character = 0;  ///< Within the shard.
    std::string subword;          ///< As far as the shard goes.

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& shard& character& subword;
    }
  };
  struct Text {
    std::uint64_t characters = 0;
    std::string start;  ///< Its first k characters.

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& characters& start;
    }
  };

  std::uint32_t capacity = 0;
  Reservoir<Position> kept;
  std::map<std::uint64_t, Text> texts;  ///< By shard.

  void merge(WordSample&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& capacity& kept& texts;
  }
};

/// Samples that many positions, with the `k` characters from each.
PassOf<Outlined<WordSample>> word_pass(unsigned k, std::uint32_t positions, std::uint64_t seed);

/// Joins the files, and completes the subwords that run from one into the next.
LabelledSample label_positions(const Outlined<WordSample>& result, unsigned k);

}  // namespace statsreduce
