#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <string>

namespace statsreduce {

/// Reserves, and asks for huge pages if that is megabytes: touching small pages one by one costs more than filling
/// them.
inline void reserve_large(std::string& text, std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  if (bytes < 2 * huge_page) return;
  text.reserve(bytes);
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(text.data()) % huge_page;
  madvise(text.data() + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);  // a hint, which may fail
}

}  // namespace statsreduce
